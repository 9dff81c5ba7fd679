// Keeps the approvals that timed out under a goal. They outlast their process and a restart, but not a Stop
// or a change of project.
import type { PluginContext } from '../../../kernel/index.ts'
import { ChatDeleted, ChatStopped, ProjectChanged } from '../../contracts/index.ts'
import type { ApprovalResponse, Chat, Clock, Db, PendingApproval } from '../../contracts/index.ts'
import { buildLateMessage } from './prompts.ts'
import { getRequestDigest } from './rules.ts'
import type { ApprovalStore, DeferredApproval } from './store.ts'

/** As long as the longest usage limit, during which the agent cannot use the grant. */
const GRANT_TTL_MS = 7 * 86_400_000

export type DeferredApprovals = ReturnType<typeof createDeferredApprovals>

/** Each write runs inside a transaction. */
export function createDeferredApprovals(
  ctx: PluginContext,
  { db, clock, chat, store }: { db: Db; clock: Clock; chat: Pick<Chat, 'send' | 'refresh'>; store: ApprovalStore },
) {
  /** The committed rows, because each chat summary reads them. */
  const approvalsById = new Map(store.listDeferred().map((approval) => [approval.id, approval]))
  const listApprovals = (chatId?: string): DeferredApproval[] =>
    approvalsById
      .values()
      .filter((approval) => chatId === undefined || approval.chatId === chatId)
      .toArray()

  function removeChat({ chatId }: { chatId: string }): void {
    store.removeDeferredAndGrants(chatId)
    db.afterCommit(() => listApprovals(chatId).forEach(({ id }) => approvalsById.delete(id)))
  }
  function expireChatApprovals({ chatId }: { chatId: string }): void {
    removeChat({ chatId })
    if (listApprovals(chatId).length > 0) chat.refresh(chatId)
  }
  ctx.on(ChatStopped, expireChatApprovals)
  // A request need not name its directory, so the same digest would match in the new project.
  ctx.on(ProjectChanged, expireChatApprovals)
  ctx.on(ChatDeleted, removeChat)

  return {
    has: (id: string): boolean => approvalsById.has(id),
    /** Oldest first. Covers every chat if `chatId` is omitted. */
    list: listApprovals,
    /** Returns false if the approval is no longer pending. */
    add(approval: DeferredApproval): boolean {
      if (!store.markDeferred(approval.id, approval.digest)) return false
      db.afterCommit(() => approvalsById.set(approval.id, approval))
      chat.refresh(approval.chatId)
      return true
    },
    remove: (id: string): void => db.afterCommit(() => approvalsById.delete(id)),

    /** Tells the agent of a decision for which no caller waits, and stores its grant. */
    deliverResponse(approval: PendingApproval, response: ApprovalResponse): void {
      const { id, chatId } = approval
      if (response.decision !== 'deny' && !response.answers)
        store.addGrant({ id, chatId, digest: getRequestDigest(approval) }, response.decision, clock.now())
      const text = buildLateMessage(approval, response)
      if (text) chat.send({ chatId, id: `approval-${id}`, text, mode: 'steer', replyToSeq: null })
    },
    takeGrant(chatId: string, digest: string): ApprovalResponse | undefined {
      const grant = store.takeGrant(chatId, digest)
      return grant && clock.now() - grant.grantedAt < GRANT_TTL_MS ? { decision: grant.decision } : undefined
    },
  }
}
