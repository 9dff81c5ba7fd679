import { randomUUID } from 'node:crypto'
import { assertValid, definePlugin, optional } from '../../../kernel/index.ts'
import {
  InboxContributors,
  ApprovalRequest,
  Approvals,
  Chat,
  ChatDetails,
  Clock,
  Db,
  Notifications,
} from '../../contracts/index.ts'
import { Goals, OwnerActions, SummaryContributors, type ApprovalResponse } from '../../contracts/index.ts'
import { findChatSummary } from '../../lib/chat-summary.ts'
import { createActions, listApprovalIds, type PendingKey } from './actions.ts'
import { ApprovalsConfig } from './config.ts'
import { createDeferredApprovals } from './deferred.ts'
import { registerExpiry } from './expiry.ts'
import { buildAlertContent, getRequestDigest } from './rules.ts'
import { createInboxContributor } from './inbox.ts'
import { openStore } from './store.ts'
import { registerTimeouts } from './timeouts.ts'
import { createWaiters, type Waiter } from './waiters.ts'

export default definePlugin({
  name: 'approvals',
  provides: Approvals,
  needs: { db: Db, clock: Clock, chat: Chat, notifications: optional(Notifications), goals: optional(Goals) },
  config: { at: 'goals', schema: ApprovalsConfig },
  setup(ctx, { db, clock, chat, notifications, goals }) {
    const store = openStore(db)
    const waiters = createWaiters()
    const expireApprovals = registerExpiry(ctx, { db, chat, notifications, store, waiters })
    const deferredApprovals = createDeferredApprovals(ctx, { db, clock, chat, store })
    const startTimeout = registerTimeouts(ctx, { db, clock, goals, waiters, deferredApprovals })

    /** Oldest first. */
    const listPending = (chatId?: string): PendingKey[] => [
      ...deferredApprovals
        .list(chatId)
        .map((key) => (waiters.has(key.id) ? key : { ...key, isDeferred: true as const })),
      ...waiters.listSaved(chatId).filter(({ id }) => !deferredApprovals.has(id)),
    ]

    ctx.add(
      OwnerActions,
      ...createActions({ db, clock, chat, notifications, store, waiters, deferredApprovals, listPending }),
    )
    ctx.add(SummaryContributors, {
      name: 'approvals',
      getContribution: (chatId) => (listPending(chatId).length > 0 ? { status: 'needs_owner' } : undefined),
      listChatsNeedingOwner: () => [...new Set(listPending().map(({ chatId }) => chatId))],
    })
    ctx.add(InboxContributors, createInboxContributor(store, listPending))
    ctx.add(ChatDetails, {
      name: 'approvals',
      of(chatId) {
        const keys = listPending(chatId)
        return keys.length > 0 ? listApprovalIds(keys) : undefined
      },
    })

    function saveRequest(waiter: Waiter, request: ApprovalRequest): void {
      const { id, chatId } = waiter
      if (!waiters.has(id)) return
      const summary = findChatSummary(chat, chatId)
      if (!summary || summary.stopped) return db.afterCommit(() => waiters.settle(id))
      if (!deferredApprovals.has(id)) {
        const grantedResponse = deferredApprovals.takeGrant(chatId, waiter.digest)
        if (grantedResponse) return db.afterCommit(() => waiters.settle(id, grantedResponse))
        store.addPending(waiter, request, clock.now())
        notifications?.notify({ chatId, event: 'inputRequired', key: id, ...buildAlertContent(request) })
      }
      db.afterCommit(() => {
        waiter.isSaved = true
        startTimeout(waiter)
      })
      chat.refresh(chatId)
    }

    return {
      async requestApproval(chatId, request, signal) {
        assertValid(ApprovalRequest, request)
        if (request.decisions.length === 0) throw new TypeError('request.decisions must not be empty')
        if (signal.aborted || ctx.signal.aborted) return undefined

        const { promise, resolve, reject } = Promise.withResolvers<ApprovalResponse | undefined>()
        const digest = getRequestDigest(request)
        // A repeat of a deferred request waits on the same card.
        const earlierApproval = deferredApprovals
          .list(chatId)
          .find((key) => key.digest === digest && !waiters.has(key.id))
        const canDeny = request.decisions.includes('deny')
        const waiter: Waiter = {
          id: earlierApproval?.id ?? randomUUID(),
          chatId,
          digest,
          canDeny,
          isSaved: false,
          resolve,
        }
        const handleAbort = (): void => void expireApprovals([waiter])
        const requestCopy = structuredClone(request)
        waiters.add(waiter)
        signal.addEventListener('abort', handleAbort)
        db.writeWithRetry(() => saveRequest(waiter, requestCopy)).catch((error: unknown) => {
          reject(error)
          waiters.settle(waiter.id)
        })
        return promise.finally(() => signal.removeEventListener('abort', handleAbort))
      },
    }
  },
})
