import { event, service } from '../../kernel/index.ts'

/** The only source of time, so that tests can replace it. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number
  /** Runs `work` once after `ms`. Returns a function that cancels it. */
  after(ms: number, work: () => void): () => void
}

export const Clock = service<Clock>('clock@1')

/**
 * Emitted after system sleep or a clock change: `now()` has moved by `ms`, which may be negative, and timers have not.
 * `now()` does not reflect the jump before this event, which runs outside any transaction.
 */
export const ClockJumped = event<{ ms: number }>('clock.jumped@1')

/**
 * The grace period after service start or system sleep in which a disconnected agent may call again before it counts as
 * inactive.
 */
export const RETURN_MS = 60_000
