import { service } from '../../kernel/index.ts'

export interface LastCall {
  agent: string
  at: number
}

/** Records agent activity that a driver or a hook observes outside tool calls. */
export interface Presence {
  /** Marks the agent as present until the returned function is called. */
  markAgentPresent(chatId: string): () => void
  /** Records a call of one of the agent's native tools, which counts as a work call. */
  recordNativeToolCall(chatId: string): void
  /** The agent's process or session has ended without completing anything. The chat is not `working` until it calls. */
  markAgentExited(chatId: string): void
  /** Returns the start time of the latest call for each agent type. `agent` is empty if the type is unknown. */
  listLastCalls(): LastCall[]
}

export const Presence = service<Presence>('presence@1')
