import type { AgentEvent } from './agent-events.ts'
import type { ApprovalResponse } from './approvals.ts'
import type { Wake, WakeOutcome } from './driver-wakes.ts'

/** While `prompting`, the terminal shows a permission prompt or a question. `closed` is final. */
export type TerminalState = 'idle' | 'running' | 'prompting' | 'closed'

export type TerminalEvent =
  | Extract<AgentEvent, { type: 'item' | 'delta' | 'approval' | 'approval_withdrawn' }>
  | { type: 'state'; state: TerminalState }
  /** While detached, the terminal has exited, but a server still runs its turn and holds the conversation. */
  | { type: 'attachment'; isDetached: boolean }

/** A file that contains `marker` only while the terminal shows a prompt. */
export interface PromptFile {
  path: string
  marker: string
}

/** Observes one conversation that is open in the agent's interactive program. */
export interface TerminalConnection {
  /** From the agent's own records. A hook event is not a source for it, since the agent token can forge one. */
  directory: string
  /** A process that exits when the terminal closes. */
  pid?: number
  /** Emits the current state synchronously, and then each change. */
  start(emit: (event: TerminalEvent) => void): void
  /** Without `response`, the approval has expired and only the terminal can answer it. */
  respond(requestId: string, response: ApprovalResponse | undefined): void
  /** If absent, the prompt goes to a waiting `backchannel hook --wait`. */
  wake?(wake: Wake): Promise<WakeOutcome>
  /** For an agent that shows its own prompt while its `PermissionRequest` hook runs. Resolves with the hook's output. */
  handlePermissionHook?(hookInput: object, signal: AbortSignal): Promise<object | undefined>
  /** Lets that hook wait through a restart. Its repeated input has `first_requested_at`, in Unix milliseconds. */
  promptFile?: PromptFile
  /** Called when the program may have exited, as when its waiting hook has disconnected. */
  checkProcess?(): void
  /** Stops observing. The terminal is not affected. */
  close(): void
}

/** Finds an agent's conversations in terminals. */
export interface TerminalAdapter {
  /** Resolves with `undefined` if no interactive program has `sessionId` open. Of several, prefers `preferredPid`. */
  connect(sessionId: string, preferredPid?: number): Promise<TerminalConnection | undefined>
  /**
   * For an agent that runs no hook when it opens a conversation. Reports the open conversations, and those that are
   * opened later. Called whenever a `backchannel mcp` starts, each time with the same `onOpened`.
   */
  watchSessions?(onOpened: (sessionId: string) => void): Promise<void>
}
