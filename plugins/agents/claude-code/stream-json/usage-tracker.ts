// Emits the usage and the plan limits of one process.
import type { AgentEvent, PlanLimit } from '../../../contracts/index.ts'
import type { Message, ModelUsage, RateLimitInfo, TokenUsage } from './protocol.ts'

const WINDOW_TITLES: Record<string, string> = {
  five_hour: '5 hours',
  seven_day: '7 days',
  seven_day_opus: '7 days (Opus)',
  seven_day_sonnet: '7 days (Sonnet)',
  overage: 'Extra usage',
}

export function convertRateLimits(info: RateLimitInfo): PlanLimit[] {
  const windows = { ...info.unifiedWindows }
  if (info.rateLimitType) {
    const utilization = info.utilization ?? (info.status === 'rejected' ? 1 : undefined)
    windows[info.rateLimitType] ??= { utilization, resetsAt: info.resetsAt }
  }
  return Object.entries(windows).map(([name, { utilization, resetsAt }]) => ({
    window: WINDOW_TITLES[name] ?? name.replaceAll('_', ' '),
    usedPercent: utilization === undefined ? undefined : Math.round(utilization * 1000) / 10,
    resetsAt: resetsAt && Math.round(resetsAt * 1000),
  }))
}

const countInputTokens = (usage: TokenUsage = {}): number =>
  (usage.input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0) + (usage.cache_read_input_tokens ?? 0)

/** Returns the listener for the process's messages. */
export function createUsageTracker(emit: (event: AgentEvent) => void): (message: Message) => void {
  let model = ''
  let requestTokens = 0
  let usedTokens: number | undefined
  let maxTokens: number | undefined

  function emitIncrement(usageByModel: Record<string, ModelUsage>): void {
    const sumField = (name: keyof ModelUsage): number =>
      Object.values(usageByModel).reduce((sum, usage) => sum + (usage[name] ?? 0), 0)
    maxTokens = usageByModel[model]?.contextWindow ?? maxTokens
    const usage = {
      inputTokens: sumField('inputTokens') + sumField('cacheCreationInputTokens') + sumField('cacheReadInputTokens'),
      outputTokens: sumField('outputTokens'),
      costUsd: sumField('costUSD'),
      context: usedTokens === undefined ? undefined : { usedTokens, maxTokens },
    }
    emit({ type: 'usage', usage })
  }

  return (message) => {
    if (message.type === 'stream_event' && !message.parent_tool_use_id) {
      const { event } = message
      if (event.type === 'message_start') requestTokens = countInputTokens(event.message.usage)
      if (event.type !== 'message_delta') return
      usedTokens = Math.max(requestTokens, countInputTokens(event.usage)) + (event.usage?.output_tokens ?? 0)
      // The size of the context window is unknown until the first result.
      if (maxTokens) emit({ type: 'usage', usage: { context: { usedTokens, maxTokens } } })
    } else if (message.type === 'system' && message.subtype === 'init') {
      model = message.model
    } else if (message.type === 'system' && message.subtype === 'compact_boundary') {
      usedTokens = message.compact_metadata.post_tokens
    } else if (message.type === 'result' && message.model_usage_since_last_result) {
      emitIncrement(message.model_usage_since_last_result)
    } else if (message.type === 'rate_limit_event') {
      const limits = convertRateLimits(message.rate_limit_info)
      if (limits.length > 0) emit({ type: 'limits', limits })
    }
  }
}
