import type { AgentEvent, SessionFailure } from './agent-events.ts'
import type { ApprovalResponse } from './approvals.ts'
import type { AgentOffer } from './agent-offers.ts'

/** One user message for the agent. */
export interface Prompt {
  /** A UUID, which the `receipt` event repeats. */
  id: string
  text: string
  images?: { path: string; mimeType: string }[]
}

export interface SlashCommand {
  /** Without the slash. */
  name: string
  description: string
  argumentHint?: string
}

/** What the agent reports about itself. An absent field is unchanged. */
export interface SessionCapabilities {
  models?: AgentOffer['models']
  commands?: SlashCommand[]
  accessLevels?: AgentOffer['access']
}

/** One conversation in a running process. */
export interface AgentSession {
  /** The agent's own id for the conversation. */
  readonly id: string
  /** Ends when the process exits. It has one consumer. */
  readonly events: AsyncIterable<AgentEvent>
  /** Starts a turn, and resolves once `prompt` is written. A `SessionError` means that the agent did not take it. */
  sendPrompt(prompt: Prompt): Promise<void>
  /**
   * Joins the running turn. Resolves with `false` if the agent certainly did not take `prompt`, because the turn has
   * ended or cannot be steered. After a rejection, delivery is uncertain.
   */
  steer?(prompt: Prompt): Promise<boolean>
  /** Starts a turn that runs one of the reported `commands`. `prompt.text` holds only its arguments. */
  runCommand?(name: string, prompt: Prompt): Promise<void>
  /** Answers an `approval` event. Does nothing if it has been answered or withdrawn. */
  respond(requestId: string, response: ApprovalResponse): void
  /** Changes the permission mode. Resolves with the time from which it applies. */
  setAccess?(access: string): Promise<'now' | 'next_turn'>
  /** Ends the running turn, withdraws its approvals and discards its unread steers. A `turn_end` event follows. */
  interrupt(): Promise<void>
  /** Lets the agent save its state. The session manager then ends the process. */
  close(): Promise<void>
}

/** An error of an adapter whose cause is known. Create it with `createSessionError` from `backchannel/lib`. */
export interface SessionError extends Error {
  failure: SessionFailure
}
