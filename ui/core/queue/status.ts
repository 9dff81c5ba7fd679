import type { ChatSummary } from '../../../plugins/contracts/index.ts'

/** Describes the condition that blocks the release of the next queued message. */
export function describeQueueStatus({ holds, silent, stopped, replyToSeq, wake }: ChatSummary): string {
  const holdLabels = holds.map(({ label }) => label).join(' and ')
  if (stopped && holds.length === 1) return `held by ${holdLabels} until you steer or resume`
  if (holds.length > 0) return `held by ${holdLabels}`
  if (silent && !wake) return 'the agent is silent and cannot be woken; Steer leaves a message for its return'
  if (replyToSeq !== undefined) return 'private until you have answered and the agent has finished'
  if (wake && (silent || wake !== 'ready')) return 'private until the agent is woken, one at a time'
  return 'private until the agent has finished'
}
