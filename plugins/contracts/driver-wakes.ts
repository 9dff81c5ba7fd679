import type { PromptMessages } from './delivery.ts'
import type { Project } from './projects.ts'

/**
 * Why a prompt was not sent. `sign_in`, `conversation_access`, `editor` and `rate_limited` are failures that last
 * minutes, and `failed` is any other transient failure. `cooldown` only defers the wake. `needs_owner` and `cancelled`
 * must not be retried. `conversation_full` requests a new conversation.
 */
export type UnsentReason =
  | 'sign_in'
  | 'conversation_access'
  | 'editor'
  | 'rate_limited'
  | 'failed'
  | 'cooldown'
  | 'needs_owner'
  | 'cancelled'
  | 'conversation_full'

export type WakeOutcome =
  /** After `start`, `address` is that of the new conversation. */
  | { kind: 'accepted'; address?: string }
  /** A blocking approval was cleared, and nothing was sent. */
  | { kind: 'approved' }
  /** The prompt was definitely not sent. */
  | { kind: 'unsent'; reason: UnsentReason; message: string; retryAfterMs?: number }
  | { kind: 'uncertain'; message: string; address?: string }

/** The input of a turn, for an agent that takes owner messages as its own user messages. */
export interface TurnInput {
  /** Each message is whole. */
  messages: PromptMessages['messages']
  /** What the agent must also be told, such as the goal. It has no instructions for the waiting protocol. */
  instructions?: string
}

/** One attempt to deliver a prompt to an agent. */
export interface Wake {
  /** A unique id, which is also passed to `recover`. */
  id: string
  chatId: string
  agent: string
  /** The address returned by `parseAddress` or `start`. Absent in `start`, and for a bound agent. */
  address?: string
  project?: Project
  model?: string
  effort?: string
  access?: string
  /** The prompt only asks the conversation to call `automation_verify_pairing`. */
  isPairing: boolean
  /** The owner requested this attempt. */
  isManual: boolean
  /**
   * The prompt has only the next queued message or a reminder, and the last request is incomplete. Do not interrupt a
   * response in progress: return `cooldown`.
   */
  isPatient: boolean
  /** Aborts at Stop, at a pause, when the service stops, and after three minutes without a new phase. */
  signal: AbortSignal
  /** Reports the current phase to the owner, such as "Opening the conversation". */
  report(phase: string): void
  /**
   * Commits the wake as `sending`, and returns its prompt. Call it once, as late as possible, and submit nothing
   * before. Throws if the wake is obsolete; let that error propagate. With `isNewConversation`, the prompt also hands
   * off the chat's history.
   */
  commit(options?: { isNewConversation?: boolean }): string
  /**
   * Like `commit`, but returns the parts of the prompt, and hands off no history. `countMessages` returns how many of
   * the leading `messages` this turn takes; the others stay unsent.
   */
  commitTurn(options: { isNewConversation: boolean; countMessages(messages: TurnInput['messages']): number }): TurnInput
  /** Like `commit`, but the prompt quotes neither messages nor the goal. It tells the agent to fetch them with tools. */
  commitNotification(): string
  /**
   * Returns an MCP URL that needs no auth header and is scoped to this chat, valid until the next `bind`. It is a
   * secret: do not pass it in process arguments.
   */
  bind(): string
}
