// Tracks the callers that wait for a decision. Unless it is deferred, a row is pending only while it has a waiter, so
// an approval expires at once even if the disk is full, and no row of an earlier run can be decided.
import type { ApprovalResponse } from '../../contracts/index.ts'
import type { ApprovalKey } from './store.ts'

export interface Waiter extends ApprovalKey {
  /** False until the row is committed. */
  isSaved: boolean
  /** Identifies the request's content. */
  digest: string
  canDeny: boolean
  /** The caller is about to get `TIMEOUT_RESPONSE`. */
  isTimedOut?: boolean
  cancelTimeout?: () => void
  resolve(response: ApprovalResponse | undefined): void
}

export type Waiters = ReturnType<typeof createWaiters>

export function createWaiters() {
  const waitersById = new Map<string, Waiter>()
  const listWaiters = (chatId?: string): Waiter[] =>
    waitersById
      .values()
      .filter((waiter) => chatId === undefined || waiter.chatId === chatId)
      .toArray()

  return {
    add: (waiter: Waiter): void => void waitersById.set(waiter.id, waiter),
    has: (id: string): boolean => waitersById.has(id),
    isWaiting: (id: string): boolean => waitersById.has(id) && !waitersById.get(id)!.isTimedOut,
    /** Oldest first. Covers every chat if `chatId` is omitted. */
    list: listWaiters,
    listSaved: (chatId?: string): Waiter[] => listWaiters(chatId).filter(({ isSaved }) => isSaved),
    /** Resolves and removes the waiter of `id`, if there is one. */
    settle(id: string, response?: ApprovalResponse): void {
      waitersById.get(id)?.cancelTimeout?.()
      waitersById.get(id)?.resolve(response)
      waitersById.delete(id)
    },
  }
}
