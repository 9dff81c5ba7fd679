// Keeps the totals in each chat's details current. Events request a refresh; nothing polls.
import { isDeepStrictEqual } from 'node:util'
import type { ChangeSummary } from '../../contracts/index.ts'
import type { ChangesDependencies } from './dependencies.ts'
import type { ChangeTotals } from './listing.ts'
import { findLocation, isCheckedOut } from './locations.ts'

/** A tool call is reported when it starts, and more usually follow. */
const TOOL_CALL_DELAY_MS = 1000
/** Bounds the share of time that refreshes take in a large repository. */
const DELAY_PER_SCAN_DURATION = 10

interface Tracker {
  isInGit: boolean
  totals?: ChangeTotals
  delayMs: number
  cancelTimer?(): void
  isRefreshing?: boolean
  isStale?: boolean
}

const NO_CHANGES = { revision: '', fileCount: 0, additions: 0, deletions: 0 }

export type Summaries = ReturnType<typeof createSummaries>

export function createSummaries(
  dependencies: Pick<ChangesDependencies, 'ctx' | 'clock' | 'chat' | 'chatProjects' | 'store'>,
  readTotals: (chatId: string) => Promise<ChangeTotals>,
) {
  const { ctx, clock, chat, store } = dependencies
  const trackers = new Map<string, Tracker>()
  const getTracker = (chatId: string): Tracker =>
    trackers.getOrInsertComputed(chatId, () => ({
      isInGit: !!findLocation(dependencies, chatId),
      delayMs: TOOL_CALL_DELAY_MS,
    }))

  function setTotals(chatId: string, totals: ChangeTotals | undefined): void {
    const tracker = trackers.get(chatId)
    if (!tracker || isDeepStrictEqual(tracker.totals, totals) || ctx.signal.aborted) return
    Object.assign(tracker, { totals, isInGit: tracker.isInGit || !!totals })
    chat.refresh(chatId)
  }

  async function refreshTotals(chatId: string): Promise<void> {
    const tracker = getTracker(chatId)
    tracker.cancelTimer?.()
    tracker.cancelTimer = undefined
    tracker.isStale = true
    if (tracker.isRefreshing) return
    tracker.isRefreshing = true
    while (tracker.isStale && trackers.get(chatId) === tracker && !ctx.signal.aborted) {
      tracker.isStale = false
      const startedAt = clock.now()
      const totals = await readTotals(chatId).catch((err: unknown) => {
        ctx.log.debug({ err, chatId }, 'reading the change totals failed')
        return undefined
      })
      tracker.delayMs = Math.min(
        30_000,
        Math.max(TOOL_CALL_DELAY_MS, (clock.now() - startedAt) * DELAY_PER_SCAN_DURATION),
      )
      if (trackers.get(chatId) === tracker) setTotals(chatId, totals)
    }
    tracker.isRefreshing = false
  }

  return {
    setTotals,
    /** Detects anew whether the chat is in Git, since its agent may have run `git init`. */
    refreshNow(chatId: string): void {
      getTracker(chatId).isInGit = !!findLocation(dependencies, chatId)
      if (getTracker(chatId).isInGit) void refreshTotals(chatId)
      else setTotals(chatId, undefined)
    },
    refreshLater(chatId: string): void {
      const tracker = getTracker(chatId)
      if (tracker.isInGit) tracker.cancelTimer ??= clock.after(tracker.delayMs, () => void refreshTotals(chatId))
    },
    removeChat(chatId: string): void {
      trackers.get(chatId)?.cancelTimer?.()
      trackers.delete(chatId)
    },
    getSummary(chatId: string): ChangeSummary | undefined {
      const { isInGit, totals, isStale } = getTracker(chatId)
      if (!isInGit) return undefined
      // The first request after a start.
      if (isStale === undefined) void refreshTotals(chatId)
      const worktree = store.findWorktree(chatId)
      const commentCount = store.countComments(chatId)
      if (!worktree) return totals && { ...totals, commentCount }
      const state = worktree.state !== 'ready' ? 'preparing' : isCheckedOut(worktree) ? 'ready' : 'missing'
      const knownTotals = state === 'missing' ? undefined : totals
      return { ...(knownTotals ?? { ...NO_CHANGES, branch: worktree.branch, isWorktree: true }), state, commentCount }
    },
  }
}
