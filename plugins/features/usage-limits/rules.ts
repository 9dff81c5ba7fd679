// Decides how long a reported usage limit lasts, as pure functions.
import { hash } from 'node:crypto'

const MINUTE_MS = 60_000
const DAY_MS = 86_400_000
/** The longest window of a plan is a week. A later reset still applies, but the owner must not just wait for it. */
export const MAX_UNATTENDED_WAIT_MS = 8 * DAY_MS
/** A later reset is malformed, as by a confusion of units. */
const MAX_WAIT_MS = 366 * DAY_MS
const MAX_BACKOFF_MS = 30 * MINUTE_MS
/** A report this soon after the previous limit's end means that its reset did not happen. */
const REPEAT_WINDOW_MS = 10 * MINUTE_MS
export const MAX_REPEAT_COUNT = 10
const MAX_JITTER_MS = 2000

export interface LimitState {
  until: number
  /** The number of consecutive earlier limits whose end was directly followed by a reset time under a minute away. */
  repeatCount: number
}

/** Returns the agent's limit after a report of `resetsAt`, or undefined if the report gives no time to wait for. */
export function applyReport(
  previous: LimitState | undefined,
  resetsAt: number | undefined,
  now: number,
): LimitState | undefined {
  const waitMs = resetsAt && resetsAt - now <= MAX_WAIT_MS ? Math.ceil(resetsAt) - now : undefined
  // A concurrent turn reports the same limit, or that of another window.
  if (previous && previous.until > now) return { ...previous, until: Math.max(previous.until, now + (waitMs ?? 0)) }
  if (waitMs === undefined) return undefined
  const isRepeat = !!previous && now - previous.until < REPEAT_WINDOW_MS && waitMs < MINUTE_MS
  const repeatCount = isRepeat ? previous.repeatCount + 1 : 0
  if (repeatCount >= MAX_REPEAT_COUNT) return undefined
  return { until: now + (waitMs > 0 ? waitMs : Math.min(MINUTE_MS * 2 ** repeatCount, MAX_BACKOFF_MS)), repeatCount }
}

/** Spreads the wakes of an agent's chats. It is derived from `chatId`, so a restart does not move the countdown. */
export const getJitterMs = (chatId: string): number => hash('sha256', chatId, 'buffer').readUInt32BE() % MAX_JITTER_MS
