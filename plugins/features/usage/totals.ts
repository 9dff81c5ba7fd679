// Validates and adds up what agents report. An invalid number is omitted, so that it cannot corrupt a stored sum.
import type { ChatUsage, PlanLimit, UsageIncrement, UsageTotals } from '../../contracts/index.ts'

export const ZERO_TOTALS: UsageTotals = { inputTokens: 0, outputTokens: 0 }
/** Far above any real report, and low enough that sums stay within SQLite's integers. */
const MAX_AMOUNT = 1e12
const MAX_TIMESTAMP = 8.64e15

const parseAmount = (value: unknown, maximum = MAX_AMOUNT): number | undefined =>
  typeof value === 'number' && value >= 0 && value <= maximum ? value : undefined

function parseInteger(value: unknown, maximum?: number): number | undefined {
  const amount = parseAmount(value, maximum)
  return amount === undefined ? undefined : Math.round(amount)
}

export function parseIncrement({ inputTokens, outputTokens, costUsd, context }: UsageIncrement): ChatUsage {
  const usedTokens = parseInteger(context?.usedTokens)
  const maxTokens = parseInteger(context?.maxTokens) || undefined
  return {
    inputTokens: parseInteger(inputTokens) ?? 0,
    outputTokens: parseInteger(outputTokens) ?? 0,
    costUsd: parseAmount(costUsd),
    context: usedTokens === undefined ? undefined : { usedTokens, maxTokens },
  }
}

export const parseLimit = ({ window, usedPercent, resetsAt }: PlanLimit): PlanLimit => ({
  window,
  usedPercent: parseAmount(usedPercent),
  resetsAt: parseInteger(resetsAt, MAX_TIMESTAMP),
})

/** The result has a cost only if an operand has one. */
export const addTotals = (first: UsageTotals, second: UsageTotals): UsageTotals => ({
  inputTokens: first.inputTokens + second.inputTokens,
  outputTokens: first.outputTokens + second.outputTokens,
  costUsd: first.costUsd === undefined ? second.costUsd : first.costUsd + (second.costUsd ?? 0),
})

export const sumTotals = (rows: UsageTotals[]): UsageTotals => rows.reduce(addTotals, ZERO_TOTALS)

export const mergeChatUsage = (earlier: ChatUsage, later: ChatUsage): ChatUsage => ({
  ...addTotals(earlier, later),
  agent: later.agent ?? earlier.agent,
  context: later.context ?? earlier.context,
})
