// Measures how long each chat's `status` is `working` or `needs_owner`, so the figures agree with what the app shows.
import type { PluginContext } from '../../../kernel/index.ts'
import { ActivityChanged, ChatDeleted, ChatPublished, ClockJumped, ProjectChanged } from '../../contracts/index.ts'
import type { Chat, ChatStatus, ChatSummary, Clock, Db, Figures } from '../../contracts/index.ts'
import { findChatSummary } from '../../lib/chat-summary.ts'
import { splitByDay } from '../../lib/days.ts'
import { createSaveScheduler } from '../../lib/save-scheduler.ts'
import type { Span, StatisticsStore } from './store.ts'

const SAVE_DELAY_MS = 250
const SPAN_ACTIVITIES: Partial<Record<ChatStatus, Span['activity']>> = { working: 'working', needs_owner: 'waiting' }

/** Returns the duration of `span` up to `endTime`, split by day. */
export function measureSpan(span: Span, endTime: number): [day: string, figures: Partial<Figures>][] {
  const metricName = span.activity === 'working' ? 'activeMs' : 'waitingMs'
  return [...splitByDay(span.since, endTime)].map(([day, ms]) => [day, { [metricName]: ms }])
}

function createSpan({ id, status, project = '', agent = '' }: ChatSummary, since: number): Span | undefined {
  const activity = SPAN_ACTIVITIES[status]
  return activity && { chatId: id, activity, since, project, agent }
}

export interface SpanTracker {
  /** Adds a chat's open span to the sums and starts the next at `time`. Runs inside a transaction. */
  updateSpan: (summary: ChatSummary, time: number) => void
  /** Saves the status changes that are still in memory, unless the disk is full. */
  flushChanges: () => void
}

export function trackSpans(
  ctx: PluginContext,
  { db, clock, chat, store }: { db: Db; clock: Clock; chat: Chat; store: StatisticsStore },
): SpanTracker {
  /** The published changes that are not saved yet, oldest first. */
  let pendingChanges: { summary: ChatSummary; time: number }[] = []
  const scheduleSave = createSaveScheduler(ctx, clock, SAVE_DELAY_MS, savePendingChanges)

  function closeSpan(span: Span | undefined, endTime: number): void {
    if (!span) return
    for (const [day, figures] of measureSpan(span, endTime)) store.addFigures(day, span, figures)
    store.removeSpan(span.chatId)
  }

  function openSpan(summary: ChatSummary | undefined, since: number): void {
    const span = summary && createSpan(summary, since)
    if (span) store.saveSpan(span)
  }

  function replaceSpan(summary: ChatSummary, time: number): void {
    const span = store.getSpan(summary.id)
    closeSpan(span, time)
    openSpan(summary, Math.max(time, span?.since ?? time))
  }

  /** A repeat within one transaction adds no time, since a span never starts before its predecessor. */
  function savePendingChanges(): void {
    const changes = new Set(pendingChanges)
    if (changes.size === 0) return
    db.transaction(() => {
      for (const { summary, time } of changes) if (chat.has(summary.id)) replaceSpan(summary, time)
      db.afterCommit(() => (pendingChanges = pendingChanges.filter((change) => !changes.has(change))))
    })
  }

  function updateSpan(summary: ChatSummary, time: number): void {
    savePendingChanges()
    replaceSpan(summary, time)
  }

  function refreshSpan(chatId: string, time: number): void {
    const summary = findChatSummary(chat, chatId)
    if (summary) updateSpan(summary, time)
  }

  function isSpanCurrent(summary: ChatSummary): boolean {
    const pendingChange = pendingChanges.findLast((change) => change.summary.id === summary.id)
    const storedSpan = pendingChange ? createSpan(pendingChange.summary, 0) : store.getSpan(summary.id)
    const expected = createSpan(summary, 0)
    return (['activity', 'project', 'agent'] as const).every((field) => storedSpan?.[field] === expected?.[field])
  }

  /** Ends every open span at the time that `getEndTime` gives, and continues it from `time`. */
  function restartSpans(time: number, getEndTime: (span: Span) => number): void {
    savePendingChanges()
    for (const span of store.listSpans()) {
      const summary = findChatSummary(chat, span.chatId)
      // A span that version 0.1 stored has neither project nor agent.
      closeSpan(
        { ...span, project: span.project ?? summary?.project, agent: span.agent ?? summary?.agent },
        getEndTime(span),
      )
      openSpan(summary, time)
    }
  }

  const logError = (err: unknown): void => ctx.log.error({ err }, 'failed to save a time span')

  /** Synchronous unless the disk is full, so that no later event is measured against an outdated span. */
  function writeImmediately(operation: () => void): void {
    try {
      db.transaction(operation)
    } catch {
      db.writeWithRetry(operation).catch(logError)
    }
  }

  // `ChatPublished` covers every change, but a commit there would delay the next request, such as an approval's decision.
  ctx.on(ActivityChanged, ({ chatId }) => db.beforeCommit(() => refreshSpan(chatId, clock.now())))
  ctx.on(ProjectChanged, ({ chatId }) => refreshSpan(chatId, clock.now()))
  ctx.on(ChatPublished, (summary) => {
    if (isSpanCurrent(summary)) return
    pendingChanges.push({ summary, time: clock.now() })
    scheduleSave()
  })
  ctx.on(ChatDeleted, ({ chatId }) => {
    savePendingChanges()
    closeSpan(store.getSpan(chatId), clock.now())
  })

  // System sleep and service downtime count as waiting time, but not as active time.
  ctx.on(ClockJumped, ({ ms }) => {
    const time = clock.now()
    const getEndTime = ({ activity }: Span): number => (activity === 'waiting' && ms > 0 ? time : time - ms)
    writeImmediately(() => restartSpans(time, getEndTime))
  })
  ctx.onReady(() => {
    const time = clock.now()
    const getEndTime = ({ activity, since }: Span): number => (activity === 'waiting' ? time : since)
    writeImmediately(() => restartSpans(time, getEndTime))
  })
  ctx.onDrain(() => db.write(() => restartSpans(clock.now(), () => clock.now())).catch(logError))

  return {
    updateSpan,
    flushChanges() {
      if (pendingChanges.length > 0) writeImmediately(savePendingChanges)
    },
  }
}
