// Raises one alert per offline period, if the agent had unfinished work when the period began.
import { ChatChanged, ChatImported, ClockJumped, RetryPending, RETURN_MS } from '../../contracts/index.ts'
import type { Alert, Chat, ChatSummary, Clock, Db } from '../../contracts/index.ts'
import { findChatSummary } from '../../lib/chat-summary.ts'
import type { NotificationsContext } from './config.ts'
import type { NotificationStore } from './store.ts'

interface OfflineDependencies {
  db: Db
  clock: Clock
  chat: Chat
  store: NotificationStore
  notify: (alert: Alert) => void
}

function hasUnfinishedWork({ activity, stopped, lastSeq, holds }: ChatSummary): boolean {
  const isSuspended = stopped || holds.some((hold) => hold.needsOwner)
  return activity !== 'idle' && !isSuspended && (lastSeq > 0 || holds.length > 0)
}

export function watchOfflineAgents(
  ctx: NotificationsContext,
  { db, clock, chat, store, notify }: OfflineDependencies,
): void {
  /** Set after startup or system sleep, while agents that were disconnected at `since` may still reconnect. */
  let gracePeriod: { since: number; cancel(): void } | undefined

  function isNewlyOffline(summary: ChatSummary): boolean {
    const { id, presence, lastSeenAt } = summary
    if (presence !== 'offline' || lastSeenAt === undefined || store.isKeyClaimed(id, 'silence')) return false
    return !(gracePeriod && lastSeenAt < gracePeriod.since && hasUnfinishedWork(summary))
  }

  /** `summary` is from the start of the offline period: work that the owner sends later raises no alert. */
  function recordOffline(summary: ChatSummary): void {
    const chatId = summary.id
    if (findChatSummary(chat, chatId)?.presence !== 'offline' || !store.claimKey(chatId, 'silence')) return
    if (!hasUnfinishedWork(summary) || ctx.call(RetryPending, { chatId, event: 'offline' })) return
    const text = 'The agent went offline with unfinished work.'
    notify({ chatId, event: 'offline', headline: 'Agent offline', text })
  }

  function checkChats(summaries: ChatSummary[]): void {
    const offlineChats = summaries.filter(isNewlyOffline)
    if (offlineChats.length === 0) return
    db.writeWithRetry(() => offlineChats.forEach(recordOffline)).catch((err: unknown) => {
      ctx.log.error({ err }, 'failed to save an offline alert')
    })
  }

  function startGracePeriod(): void {
    gracePeriod?.cancel()
    const cancel = clock.after(RETURN_MS, () => {
      gracePeriod = undefined
      checkChats(chat.listIds().map(chat.summary))
    })
    gracePeriod = { since: clock.now(), cancel }
  }

  ctx.on(ChatChanged, (summary) => checkChats([summary]))
  // An imported chat's agent went offline before the import.
  ctx.on(ChatImported, ({ chatId }) => void store.claimKey(chatId, 'silence'))
  ctx.onReady(startGracePeriod)
  ctx.on(ClockJumped, startGracePeriod)
  ctx.onStop(() => gracePeriod?.cancel())
}
