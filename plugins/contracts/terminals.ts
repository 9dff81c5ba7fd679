import { collection, service } from '../../kernel/index.ts'
import type { Driver } from './drivers.ts'

/** A conversation that is open in the agent's own program. */
export interface TerminalSession {
  /** The `name` of the agent's session adapter. */
  agent: string
  sessionId: string
  /** The directory in which the conversation is resumed. */
  directory: string
  /** A process that exits when the terminal closes. Its exit counts as `reportClosed`, also across a restart. */
  pid?: number
}

/**
 * Records which conversations a terminal holds. No live session is started on one. Each write joins the caller's
 * transaction, if there is one.
 */
export interface Terminals {
  /**
   * Makes `session` the chat's conversation, pairs the chat with its agent, and closes the chat's live process.
   * Idempotent, and writes nothing if nothing has changed.
   */
  reportOpened(chatId: string, session: TerminalSession): void
  /** The next wake resumes the conversation as a live session. Ignored unless a terminal holds `sessionId`. */
  reportClosed(chatId: string, sessionId: string): void
  /** Returns the chat's conversation while a terminal holds it. */
  getSession(chatId: string): TerminalSession | undefined
}

export const Terminals = service<Terminals>('terminals@1')

/**
 * Gets the wakes of a chat while a terminal holds its conversation. `Wake.address` is the `sessionId`. Emit
 * `AgentReady` when `canReach` or `lifeOf` changes.
 */
export interface TerminalDriver extends Pick<Driver, 'wake' | 'lifeOf'> {
  /** As in `TerminalSession`. */
  agent: string
  /** While this is false, wakes are deferred and the chat says that its conversation is open in a terminal. */
  canReach(chatId: string): boolean
  /** Whether the terminal has exited while a server still holds its conversation. */
  isDetached?(chatId: string): boolean
}

export const TerminalDrivers = collection<TerminalDriver>('terminals.drivers@1', 'agent')
