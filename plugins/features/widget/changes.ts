import type { Clock } from '../../contracts/index.ts'
import { waitForTimeout } from '../../lib/clock-wait.ts'
import { createRefreshLimiter } from './limits.ts'

/** Below the shortest known tool-call timeout of a host. With the rate-limit delay, a wait lasts at most twice this. */
const WAIT_TIMEOUT_MS = 25_000

export interface ChangeTracker {
  recordChange(chatId: string): void
  /** Resolves with the chat's version once it differs from `knownVersion` and a refresh is due, or on timeout. */
  waitForChange(chatId: string, knownVersion: unknown, signal: AbortSignal): Promise<number>
}

/** Tracks a version for each chat. A widget long-polls it, and reloads the chat through the owner actions. */
export function createChangeTracker(clock: Clock): ChangeTracker {
  const versions = new Map<string, number>()
  const listenersByChatId = new Map<string, Set<() => void>>()
  const reserveRefresh = createRefreshLimiter(clock, WAIT_TIMEOUT_MS)
  // Derived from the time, so that a version from before a restart never matches.
  const initialVersion = Date.now() * 1000
  const getVersion = (chatId: string): number => versions.get(chatId) ?? initialVersion

  return {
    recordChange(chatId) {
      versions.set(chatId, getVersion(chatId) + 1)
      listenersByChatId.get(chatId)?.forEach((finish) => finish())
    },

    async waitForChange(chatId, knownVersion, signal) {
      if (knownVersion === getVersion(chatId))
        await waitForTimeout(clock, WAIT_TIMEOUT_MS, signal, listenersByChatId.getOrInsert(chatId, new Set()))
      const refreshDelayMs = knownVersion !== getVersion(chatId) && !signal.aborted ? reserveRefresh() : 0
      if (refreshDelayMs > 0) await waitForTimeout(clock, refreshDelayMs, signal)
      return getVersion(chatId)
    },
  }
}
