import { ClockJumped, type ChatSummary } from '../../contracts/index.ts'
import type { ChatDependencies } from './dependencies.ts'
import { getPresenceChangeDelayMs, computePresence } from './rules/presence.ts'
import type { ChatRow } from './store/chats.ts'

export interface PresenceTracker {
  get(chat: ChatRow): Pick<ChatSummary, 'presence' | 'silent' | 'lastSeenAt'>
  /** Counts a call as activity until the returned function is called. */
  beginCall(chatId: string): () => void
  hasCallInFlight(chatId: string): boolean
  /** Publishes a chat change whenever the agent's inactivity crosses a presence threshold. */
  watch(chat: ChatRow): void
}

interface PresenceState {
  activeCallCount: number
  /** When a call last started or ended. Only start times are persisted, which saves a commit for each call. */
  lastSeenAt: number
  cancelTimer?: () => void
}

export function createPresenceTracker({
  ctx,
  clock,
  feed,
}: Pick<ChatDependencies, 'ctx' | 'clock' | 'feed'>): PresenceTracker {
  const statesByChatId = new Map<string, PresenceState>()
  ctx.onStop(() => statesByChatId.forEach(({ cancelTimer }) => cancelTimer?.()))

  function getOrCreateState(chatId: string, lastSeenAt: number): PresenceState {
    return statesByChatId.getOrInsert(chatId, { activeCallCount: 0, lastSeenAt })
  }

  function scheduleNextChange(chatId: string, state: PresenceState): void {
    state.cancelTimer?.()
    const ms = getPresenceChangeDelayMs(clock.now() - state.lastSeenAt, ctx.config)
    if (state.activeCallCount > 0 || ms === undefined || ctx.signal.aborted) return
    state.cancelTimer = clock.after(ms, () => {
      feed.markChatChanged(chatId)
      scheduleNextChange(chatId, state)
    })
  }

  // System sleep counts as inactivity. After a backward jump, shift `lastSeenAt` so that the inactive time does not
  // shrink.
  ctx.on(ClockJumped, ({ ms }) => {
    for (const [chatId, state] of statesByChatId) {
      const wasPastAllThresholds =
        getPresenceChangeDelayMs(clock.now() - ms - state.lastSeenAt, ctx.config) === undefined
      state.lastSeenAt += Math.min(ms, 0)
      if (!wasPastAllThresholds) feed.markChatChanged(chatId)
      scheduleNextChange(chatId, state)
    }
  })

  return {
    get({ id, lastCallAt }) {
      const state = statesByChatId.get(id)
      const now = clock.now()
      const lastSeenAt = state?.activeCallCount ? now : (state?.lastSeenAt ?? lastCallAt ?? undefined)
      return { ...computePresence(lastSeenAt === undefined ? undefined : now - lastSeenAt, ctx.config), lastSeenAt }
    },

    beginCall(chatId) {
      const state = getOrCreateState(chatId, clock.now())
      const adjustCallCount = (delta: number): void => {
        state.activeCallCount += delta
        state.lastSeenAt = clock.now()
        scheduleNextChange(chatId, state)
      }
      adjustCallCount(1)
      return () => adjustCallCount(-1)
    },

    hasCallInFlight: (chatId) => (statesByChatId.get(chatId)?.activeCallCount ?? 0) > 0,

    watch({ id, lastCallAt }) {
      if (lastCallAt !== null) scheduleNextChange(id, getOrCreateState(id, Math.min(lastCallAt, clock.now())))
    },
  }
}
