import type { PromptResponse, UsageUpdate } from '@agentclientprotocol/sdk'
import type { UsageIncrement } from '../../contracts/index.ts'

const parseCount = (value: unknown): number => (Number.isSafeInteger(value) ? Math.max(0, value as number) : 0)

/** Reads a turn's `usage`, a draft field that the SDK does not validate. */
export function parseTokenUsage(response: PromptResponse): UsageIncrement | undefined {
  const { usage } = Object(response)
  if (!usage) return undefined
  const inputTokens = parseCount(usage.inputTokens)
  const outputTokens = parseCount(usage.outputTokens)
  const cachedTokens = parseCount(usage.cachedReadTokens) + parseCount(usage.cachedWriteTokens)
  // Agents differ in whether `inputTokens` includes the cached tokens. `totalTokens` shows which.
  const excludesCached = parseCount(usage.totalTokens) >= inputTokens + outputTokens + cachedTokens
  return {
    inputTokens: inputTokens + (excludesCached ? cachedTokens : 0),
    outputTokens: outputTokens + parseCount(usage.thoughtTokens),
  }
}

/**
 * Returns a function that converts the conversation's cumulative cost to increments. If `initialCostUsd` is unknown,
 * the first report is only the baseline, so that no cost is counted twice.
 */
export function createUsageConverter(initialCostUsd: number | undefined): (update: UsageUpdate) => UsageIncrement {
  let previousCostUsd = initialCostUsd
  return ({ used, size, cost }) => {
    const context = { usedTokens: used, maxTokens: size || undefined }
    if (cost?.currency !== 'USD') return { context }
    const increment = cost.amount - (previousCostUsd ?? cost.amount)
    previousCostUsd = cost.amount
    // A decrease means that the agent has restarted its total.
    return { context, costUsd: increment < 0 ? cost.amount : increment }
  }
}
