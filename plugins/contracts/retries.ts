import { service } from '../../kernel/index.ts'
import type { UnsentReason } from './driver-wakes.ts'

/**
 * `unanswered`: a goal continuation prompt was sent, and the agent then failed or made no call. `deferred`: the turn
 * failed for a cause that a `WakeDeferrer` waits out. It is always passed alone, and its delay runs during that wait.
 */
export type FailureReason = Exclude<UnsentReason, 'cooldown' | 'conversation_full'> | 'unanswered' | 'deferred'

/** The retry policy. It is evaluated again at every config change, so its methods must be deterministic. */
export interface Retries {
  /**
   * Returns the delay after the last of the consecutive `failures`, or `undefined` for no retry. `wakeId` identifies
   * the last failed attempt.
   */
  delayMs(failures: readonly FailureReason[], wakeId: string): number | undefined
  /** Returns the grace period in which an agent may resume after an approval. */
  graceMs(wakeId: string): number
}

export const Retries = service<Retries>('retries@1')
