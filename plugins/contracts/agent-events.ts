import type { SessionCapabilities } from './agent-session.ts'
import type { ApprovalRequest } from './approvals.ts'
import type { TimelineUpdate } from './timeline.ts'
import type { PlanLimit, UsageIncrement } from './usage.ts'

export interface SessionFailure {
  /**
   * `conversation_missing`: the agent no longer has `resumeId`. `conversation_locked`: another process has it open.
   * `unsupported`: the program is too old, or an argument or an input cannot be applied.
   */
  cause: 'sign_in' | 'usage_limit' | 'conversation_missing' | 'conversation_locked' | 'unsupported' | 'other'
  message: string
  /** For `usage_limit`, in ms since the epoch. */
  resetsAt?: number
  /** The model certainly did not receive the turn's prompt. */
  isPromptUnread?: boolean
}

/** An agent's protocol messages, normalized. Each turn has one `turn_start` and, unless the process exits, one `turn_end`. */
export type AgentEvent =
  /** The agent has added the prompt to its conversation. */
  | { type: 'receipt'; promptId: string }
  /** The agent has dropped a steer unread, so it may be sent again. */
  | { type: 'discarded'; promptId: string }
  /** Also for a turn that the agent starts by itself, as after background work. */
  | { type: 'turn_start' }
  /** Creates an item, or changes the given fields of one. Its `id` is unique across the processes of a conversation. */
  | { type: 'item'; item: TimelineUpdate }
  /** Appends to an item's `output`. */
  | { type: 'delta'; itemId: string; text: string }
  /** `itemId` is the item that waits for the decision. After `allow_for_chat`, `grants` join `SessionOptions.grants`. */
  | { type: 'approval'; requestId: string; itemId?: string; request: ApprovalRequest; grants?: string[] }
  | { type: 'approval_withdrawn'; requestId: string }
  | { type: 'usage'; usage: UsageIncrement }
  | { type: 'limits'; limits: PlanLimit[] }
  | { type: 'capabilities'; capabilities: SessionCapabilities }
  /** The agent has changed its permission mode, as after a plan approval. */
  | { type: 'access'; access: string }
  /** The agent has changed its model, as after `/model`. Without `model` it uses its default. */
  | { type: 'model'; model?: string }
  /** While `isActive`, the process has work that outlasts the turn, and must not be closed as idle. */
  | { type: 'background'; isActive: boolean }
  /** A command that outlasted its turn has ended. Only for an agent that starts no turn to report the result. */
  | { type: 'background_command_end'; command: string; status: 'completed' | 'failed'; exitCode?: number }
  /**
   * A final answer that is known before `turn_end`, or after which the turn continues. `itemId` is its `text` item. A
   * `turn_end` with the same `replyItemId` posts nothing more.
   */
  | { type: 'reply'; text: string; itemId?: string }
  /**
   * `reply` is the turn's final text, and `replyItemId` the `text` item that streamed it. With `isCommandError`, `reply`
   * is the error of a slash command, and the session remains usable.
   */
  | {
      type: 'turn_end'
      status: 'completed' | 'interrupted'
      reply?: string
      replyItemId?: string
      isCommandError?: boolean
    }
  | { type: 'turn_end'; status: 'failed'; failure: SessionFailure }
