import type { ChatSummary } from '../../../contracts/index.ts'
import type { ChatConfig } from '../config.ts'

/** `inactiveMs` is 0 during a call, and undefined before the first call. */
export function computePresence(
  inactiveMs: number | undefined,
  config: ChatConfig,
): Pick<ChatSummary, 'presence' | 'silent'> {
  if (inactiveMs === undefined) return { presence: 'offline', silent: false }
  const seconds = inactiveMs / 1000
  const isAway = seconds >= config.awayAfterSeconds
  return {
    presence: seconds >= config.offlineAfterSeconds ? 'offline' : isAway ? 'away' : 'online',
    silent: seconds >= config.automation.idleAfterSeconds,
  }
}

/** Returns the time until the result of `computePresence` changes, or `undefined` if every threshold has passed. */
export function getPresenceChangeDelayMs(inactiveMs: number, config: ChatConfig): number | undefined {
  const thresholds = [config.awayAfterSeconds, config.offlineAfterSeconds, config.automation.idleAfterSeconds]
  const delaysMs = thresholds.map((seconds) => seconds * 1000 - inactiveMs).filter((ms) => ms > 0)
  return delaysMs.length > 0 ? Math.min(...delaysMs) : undefined
}
