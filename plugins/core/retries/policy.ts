import { hash } from 'node:crypto'
import type { FailureReason } from '../../contracts/index.ts'

type ScheduleName = 'short' | 'long' | 'unanswered'

/** Each schedule has one delay, in seconds, for each retry. */
export type RetrySchedules = Record<ScheduleName, number[]>

const SCHEDULE_BY_REASON: Record<FailureReason, ScheduleName | undefined> = {
  sign_in: 'long',
  conversation_access: 'long',
  editor: 'long',
  rate_limited: 'long',
  failed: 'short',
  unanswered: 'unanswered',
  needs_owner: undefined,
  cancelled: undefined,
  deferred: undefined,
}

/** The jitter is derived from `wakeId`, so that the delay is the same in every browser and after a restart. */
export function applyJitter(seconds: number, jitterPercent: number, wakeId: string): number {
  const jitterFraction = hash('sha256', wakeId, 'buffer').readUInt32BE() / 2 ** 32
  return Math.round(seconds * 1000 * (1 + (jitterFraction * jitterPercent) / 100))
}

/** Failures are counted per schedule, so a sign-out does not consume the retries for transient errors. */
export function getRetryDelaySeconds(
  failures: readonly FailureReason[],
  schedules: RetrySchedules,
): number | undefined {
  const lastReason = failures.at(-1)
  // The deferral is the delay.
  if (lastReason === 'deferred') return 0
  const scheduleName = lastReason && SCHEDULE_BY_REASON[lastReason]
  if (!scheduleName) return undefined
  const failureCount = failures.filter((reason) => SCHEDULE_BY_REASON[reason] === scheduleName).length
  return schedules[scheduleName][failureCount - 1]
}
