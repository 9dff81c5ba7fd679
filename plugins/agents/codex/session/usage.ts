import type { PlanLimit, UsageIncrement } from '../../../contracts/index.ts'
import type { RateLimits, TokenUsage } from './protocol.ts'

const MINUTES_PER_UNIT = { day: 1440, hour: 60, minute: 1 }

function formatDuration(minutes: number): string {
  const [unit, size] = Object.entries(MINUTES_PER_UNIT).find(([, size]) => minutes % size === 0) ?? ['minute', 1]
  return `${minutes / size} ${unit}${minutes === size ? '' : 's'}`
}

/** Windows are named by duration, because `primary` may be the weekly one. */
export function convertRateLimits(rateLimits: RateLimits): PlanLimit[] {
  const { limitId, limitName } = rateLimits
  const suffix = limitId && limitId !== 'codex' ? ` (${limitName ?? limitId})` : ''
  return (['primary', 'secondary'] as const)
    .filter((key) => typeof rateLimits[key]?.usedPercent === 'number')
    .map((key) => {
      const { usedPercent, windowDurationMins, resetsAt } = rateLimits[key]!
      const window = (windowDurationMins ? formatDuration(windowDurationMins) : key) + suffix
      return { window, usedPercent, ...(resetsAt && { resetsAt: resetsAt * 1000 }) }
    })
}

/** The time at which the last exhausted window resets. */
export function findResetTime(limits: PlanLimit[]): number | undefined {
  const exhaustedLimits = limits.filter(({ usedPercent = 0 }) => usedPercent >= 100)
  return Math.max(0, ...exhaustedLimits.map(({ resetsAt = 0 }) => resetsAt)) || undefined
}

/**
 * Converts running totals, which include earlier processes and, for a subagent, its parent's history. Outside a turn,
 * as after a resume, Codex repeats a total that is already counted.
 */
export function getTokenIncrement(
  { total, last }: TokenUsage,
  previous: TokenUsage | undefined,
  isInTurn: boolean,
): UsageIncrement {
  if (!previous) return isInTurn ? { inputTokens: last.inputTokens, outputTokens: last.outputTokens } : {}
  return {
    inputTokens: Math.max(0, total.inputTokens - previous.total.inputTokens),
    outputTokens: Math.max(0, total.outputTokens - previous.total.outputTokens),
  }
}

export const getContextFill = ({ last, modelContextWindow }: TokenUsage): UsageIncrement['context'] => ({
  usedTokens: last.totalTokens,
  maxTokens: modelContextWindow ?? undefined,
})
