import type { ProcessOptions } from './session-processes.ts'

/** The environment with which the agent's program runs, and which locates its files. */
export type AgentEnvironment = Record<string, string | undefined>

/** A conversation that an agent has stored, including one that Backchannel did not start. */
export interface StoredSession {
  sessionId: string
  title: string
  directory: string
  updatedAt?: number
}

export interface StoredMessage {
  role: 'user' | 'agent'
  text: string
  at?: number
  /** The last text of a turn. It is needed only where the next turn may begin without a user's message. */
  isFinal?: boolean
}

export interface HistoryContext {
  environment: AgentEnvironment
  /** Lets `callback` spawn the agent's program, by default in an empty directory, and terminates it afterwards. */
  withProcess<T>(callback: (options: ProcessOptions) => Promise<T>, directory?: string): Promise<T>
}

/** Reads an agent's own sessions, so that the owner can continue one in a chat. */
export interface SessionHistory {
  /** Omits a session that cannot be read. */
  listSessions(context: HistoryContext): Promise<StoredSession[]>
  /** The latest messages, oldest first. Of consecutive agent messages, the caller keeps the last. */
  readMessages(session: StoredSession, context: HistoryContext): Promise<StoredMessage[]>
}

/** How the agent's interactive program opens a conversation. */
export interface TerminalSupport {
  /** The arguments of the adapter's `program`. */
  buildResumeArgs(sessionId: string): string[]
  /** Finds the processes that have a conversation open. Without it, only `backchannel resume` is noticed. */
  locks?: {
    listHolderPids(sessionId: string, environment: AgentEnvironment): Promise<number[]>
    /** A directory in which a file changes when a process opens or closes a conversation. */
    getDirectory(environment: AgentEnvironment): string
    /** The holder is a server that all terminals share, so a further terminal is not a second writer. */
    isShared?: boolean
    /** A sentence for the owner, if a conversation stays locked after its terminal has closed. */
    releaseHint?: string
  }
}
