import { service } from '../../kernel/index.ts'

export interface ReadOnlyPrompt {
  agent: string
  /** The chat to which the usage is charged. The session is not a conversation of that chat. */
  chatId: string
  directory: string
  instructions: string
  text: string
  signal: AbortSignal
}

/** One-turn sessions that can read files, but have no other effect and no Backchannel tools. */
export interface ReadOnlySessions {
  /** The installed agents whose adapter sets `supportsReadOnly`. */
  listAgents(): { name: string; title: string }[]
  /**
   * Resolves with the turn's final text, after the process has exited. Rejects with a `SessionError` if the turn does
   * not complete, or with the reason of `signal`.
   */
  runPrompt(prompt: ReadOnlyPrompt): Promise<string>
}

export const ReadOnlySessions = service<ReadOnlySessions>('read-only-sessions@1')
