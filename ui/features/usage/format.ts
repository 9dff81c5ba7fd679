import type { ChatUsage } from '../../../plugins/contracts/index.ts'
import { formatCost, formatTokens } from '../../core/components/amounts.ts'

/** The percentage from which a meter is drawn as a warning. */
export const WARNING_PERCENT = 85

/** Undefined unless the agent reports the size of its context window. */
export const getContextPercent = ({ context }: ChatUsage): number | undefined =>
  context?.maxTokens ? Math.min(100, Math.round((100 * context.usedTokens) / context.maxTokens)) : undefined

/** The chat's one usage metric: its context fill, or else its tokens, its context size or its cost. */
export function summarizeUsage(usage: ChatUsage): { figure: string; description: string } | undefined {
  const contextPercent = getContextPercent(usage)
  if (contextPercent !== undefined) return { figure: `${contextPercent}%`, description: 'of the context used' }
  const tokenCount = usage.inputTokens + usage.outputTokens
  if (tokenCount > 0) return { figure: formatTokens(tokenCount), description: 'tokens' }
  if (usage.context) return { figure: formatTokens(usage.context.usedTokens), description: 'tokens in the context' }
  return usage.costUsd === undefined ? undefined : { figure: formatCost(usage.costUsd), description: 'reported cost' }
}
