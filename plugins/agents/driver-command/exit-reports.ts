// Records a turn that did not complete. Each function runs inside a transaction.
import { AgentEnded, type Chat, type Presence } from '../../contracts/index.ts'
import type { DriverContext } from './config.ts'

const MAX_ERROR_SUMMARY_LENGTH = 200

export interface FailureReport {
  /** A sentence that names the agent and the cause. */
  summary: string
  /** The agent's own error text. */
  details: string
  isPromptUnread?: boolean
  /** As in `ExitReason`. */
  reason?: 'deferred' | 'needs_owner'
}

export function reportInterruption(
  { ctx, presence }: { ctx: DriverContext; presence: Presence },
  chatId: string,
): void {
  presence.markAgentExited(chatId)
  ctx.call(AgentEnded, { chatId, ending: { kind: 'interrupted' } })
}

export function reportFailure(
  { ctx, chat, presence }: { ctx: DriverContext; chat: Chat; presence: Presence },
  chatId: string,
  { summary, details, isPromptUnread, reason }: FailureReport,
): void {
  presence.markAgentExited(chatId)
  const message = `${summary} ${details.slice(0, MAX_ERROR_SUMMARY_LENGTH).toWellFormed()}`.trim()
  ctx.call(AgentEnded, { chatId, ending: { kind: 'failed', isPromptUnread, message, reason } })
  // A labelled entry raises no alert. `UsageLimits` raises one for all of the agent's chats.
  const label = reason === 'deferred' ? 'Usage limit' : undefined
  chat.postEntry(chatId, { role: 'warning', label, text: `${summary}\n\n${details}`.trim() })
}
