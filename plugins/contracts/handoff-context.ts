import { collection } from '../../kernel/index.ts'

export interface HandoffContextProvider {
  name: string
  /** Returns the value that the handoff result has under `name`. Runs inside the handoff's transaction. */
  getContext(chatId: string): unknown
  /** Returns a sentence to prepend to the result's `next`. */
  getInstruction?(chatId: string): string | undefined
}

/** Each provider adds context for the conversation that takes over a chat. */
export const HandoffContextProviders = collection<HandoffContextProvider>('pairing.handoff-context@1', 'name')
