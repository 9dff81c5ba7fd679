// Limits the rate of page loads across all chats. The timestamps are stored, so cooldowns survive a restart.
import type { CompanionSettings } from '../plugins/contracts/index.ts'
import type { CompanionStore } from './store.ts'
import { UnsentError } from './errors.ts'

type Cooldowns = CompanionSettings['pausesMs']

const MAX_RETRY_AFTER_MS = 24 * 3600_000
const START_TIME_KEYS = ['load', 'unavailable', 'limited']

/** `Retry-After` is either seconds or a date. */
export function parseRetryAfterMs(header: string | undefined, now: number): number | undefined {
  const delayMs = /^\d+$/.test(header ?? '') ? Number(header) * 1000 : Date.parse(header ?? '') - now
  return delayMs > 0 ? Math.min(delayMs, MAX_RETRY_AFTER_MS) : undefined
}

export function createRateLimiter(store: CompanionStore, cooldownsMs: Cooldowns) {
  /** If the system clock was set back, shifts all timestamps by the same offset so that no cooldown is extended. */
  function getTimestamp(cooldown: keyof Cooldowns): number {
    const readTimestamp = (key: string): number => store.get('pause', key) ?? 0
    const clockSkewMs = Math.max(...START_TIME_KEYS.map(readTimestamp)) - Date.now()
    if (clockSkewMs > 0) {
      for (const key of [...START_TIME_KEYS, 'rateLimit']) store.set('pause', key, readTimestamp(key) - clockSkewMs)
    }
    return readTimestamp(cooldown)
  }

  function assertCooldownEnded(endsAt: number, message: string): void {
    if (endsAt > Date.now()) throw new UnsentError('cooldown', message, endsAt - Date.now())
  }

  return {
    /** Applies to manual retries too. */
    assertNotRateLimited: () =>
      assertCooldownEnded(getTimestamp('rateLimit'), "Waiting for ChatGPT's rate limit to expire."),
    acquirePageLoad(isManual: boolean, isPatient = false): void {
      if (!isManual) {
        const intervalMs = cooldownsMs.load * (isPatient ? 2 : 1)
        const endsAt = Math.max(
          getTimestamp('load') + intervalMs,
          getTimestamp('unavailable') + cooldownsMs.unavailable,
        )
        assertCooldownEnded(endsAt, 'Waiting before loading the next conversation, to avoid a rate limit.')
      }
      store.set('pause', 'load', Date.now())
    },
    recordUnavailable: () => store.set('pause', 'unavailable', Date.now()),
    clearUnavailable: () => store.delete('pause', 'unavailable'),
    recordRateLimit(header?: string): UnsentError {
      const delayMs = parseRetryAfterMs(header, Date.now()) ?? cooldownsMs.rateLimit
      store.set('pause', 'limited', Date.now())
      store.set('pause', 'rateLimit', Date.now() + delayMs)
      return new UnsentError('rate_limited', 'ChatGPT reported too many requests.', delayMs)
    },
  }
}
export type RateLimiter = ReturnType<typeof createRateLimiter>
