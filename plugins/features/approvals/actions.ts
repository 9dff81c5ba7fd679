import { BackchannelError } from '../../../kernel/index.ts'
import { approvalActions, implement } from '../../contracts/index.ts'
import type {
  ActionCaller,
  ApprovalResponse,
  Chat,
  Clock,
  Db,
  Notifications,
  OwnerAction,
} from '../../contracts/index.ts'
import type { DeferredApprovals } from './deferred.ts'
import { TIMEOUT_RESPONSE } from './prompts.ts'
import { findResponseError, isRepeatedResponse, normalizeResponse } from './rules.ts'
import type { ApprovalKey, ApprovalStore } from './store.ts'
import type { Waiters } from './waiters.ts'

/** How long a repeated decision is recognized. */
const DECISION_RETENTION_MS = 7 * 86_400_000
const UUID_PATTERN = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/
const DECISION_LABELS = { allow: 'allowed', allow_for_chat: 'allowed for this chat', deny: 'denied' }

export type PendingKey = ApprovalKey & { isDeferred?: true }

export function listApprovalIds(keys: PendingKey[]): { ids: string[]; deferredIds?: string[] } {
  const deferredIds = keys.filter(({ isDeferred }) => isDeferred).map(({ id }) => id)
  return { ids: keys.map(({ id }) => id), ...(deferredIds.length > 0 && { deferredIds }) }
}

interface ActionDependencies {
  db: Db
  clock: Clock
  chat: Pick<Chat, 'assertExists' | 'refresh'>
  notifications?: Notifications
  store: ApprovalStore
  waiters: Waiters
  deferredApprovals: DeferredApprovals
  listPending: (chatId?: string) => PendingKey[]
}

/** A plugin is refused too, because it may be relaying text from an agent or a messenger. */
function assertOwner({ kind }: ActionCaller): void {
  if (kind === 'device' || kind === 'cli') return
  throw new BackchannelError('forbidden', 'owner_only', `Only the owner can decide an approval, not a ${kind}.`)
}

function createDecidedError({ decision, answers }: ApprovalResponse): BackchannelError {
  const message = `This request was already ${answers ? 'answered' : DECISION_LABELS[decision]}. Your response was not sent.`
  return new BackchannelError('conflict', 'approval_decided', message, { decision })
}

/** An expired approval has no row, so only the format of `id` distinguishes it from one that never existed. */
function createMissingError(id: string): BackchannelError {
  return UUID_PATTERN.test(id)
    ? new BackchannelError('conflict', 'approval_expired', 'This request has expired. Your response was not sent.')
    : new BackchannelError('not_found', 'unknown_approval', `There is no approval with the id "${id}".`)
}

export function createActions({
  db,
  clock,
  chat,
  notifications,
  store,
  waiters,
  deferredApprovals,
  listPending,
}: ActionDependencies): OwnerAction[] {
  function saveDecision(id: string, response: ApprovalResponse): void {
    const savedResponse = store.findResponse(id)
    if (savedResponse && isRepeatedResponse(savedResponse, response)) return
    if (savedResponse) throw createDecidedError(savedResponse)
    const approval = (waiters.has(id) || deferredApprovals.has(id)) && store.findPending(id)
    if (!approval) throw createMissingError(id)
    const responseError = findResponseError(approval, response)
    if (responseError) throw new BackchannelError('invalid', 'invalid_input', responseError)

    store.saveResponse(id, response, clock.now())
    store.removeDecisionsBefore(clock.now() - DECISION_RETENTION_MS)
    notifications?.withdrawAlert?.(approval.chatId, id)
    deferredApprovals.remove(id)
    const isLate = !waiters.isWaiting(id)
    db.afterCommit(() => waiters.settle(id, isLate ? TIMEOUT_RESPONSE : response))
    if (isLate) deferredApprovals.deliverResponse(approval, response)
    chat.refresh(approval.chatId)
  }

  return implement(approvalActions, {
    'approval.list'({ chatId }) {
      if (chatId !== undefined) chat.assertExists(chatId)
      const approvals = listPending(chatId).flatMap(({ id, isDeferred }) => {
        const approval = store.findPending(id)
        return approval ? { ...approval, isDeferred } : []
      })
      return { approvals }
    },
    async 'approval.respond'({ id, ...response }, { caller }) {
      assertOwner(caller)
      await db.write(() => saveDecision(id, normalizeResponse(response)))
      return {}
    },
  })
}
