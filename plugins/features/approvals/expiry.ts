import type { PluginContext } from '../../../kernel/index.ts'
import { ChatDeleted, ChatStopped, StopRequested } from '../../contracts/index.ts'
import type { Chat, Db, Notifications } from '../../contracts/index.ts'
import type { ApprovalKey, ApprovalStore } from './store.ts'
import type { Waiters } from './waiters.ts'

interface ExpiryDependencies {
  db: Db
  chat: Pick<Chat, 'refresh'>
  notifications?: Notifications
  store: ApprovalStore
  waiters: Waiters
}

/** Expires approvals on a Stop, a deletion, and the service's start and stop. Returns the function that expires others. */
export function registerExpiry(
  ctx: PluginContext,
  { db, chat, notifications, store, waiters }: ExpiryDependencies,
): (approvals: ApprovalKey[]) => Promise<void> {
  function removeRows(approvals: ApprovalKey[]): void {
    for (const { id, chatId } of approvals) {
      store.removePending(id)
      notifications?.withdrawAlert?.(chatId, id)
    }
  }

  function releaseWaiters(approvals: ApprovalKey[]): void {
    for (const { id, chatId } of approvals) {
      if (waiters.has(id)) chat.refresh(chatId)
      waiters.settle(id)
    }
  }

  async function expireApprovals(approvals: ApprovalKey[]): Promise<void> {
    if (approvals.length === 0) return
    releaseWaiters(approvals)
    await db
      .writeWithRetry(() => removeRows(approvals))
      .catch((err: unknown) => ctx.log.warn({ err }, 'failed to delete expired approvals; retrying at the next start'))
  }

  function expireInTransaction({ chatId }: { chatId: string }): void {
    const approvals = waiters.list(chatId)
    removeRows(approvals)
    db.afterCommit(() => releaseWaiters(approvals))
  }

  // Retried writes commit in order, so this one withdraws the previous run's alerts before they are sent.
  void expireApprovals(store.listPendingKeys())
  ctx.on(StopRequested, ({ chatId }) => void expireApprovals(waiters.list(chatId)))
  ctx.on(ChatStopped, expireInTransaction)
  ctx.on(ChatDeleted, expireInTransaction)
  ctx.onDrain(() => expireApprovals(waiters.list()))
  ctx.onStop(() => expireApprovals(waiters.list()))
  return expireApprovals
}
