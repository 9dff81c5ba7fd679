import { query, Type, type Static } from '../../kernel/index.ts'

const choice = Type.Optional(Type.String({ maxLength: 200 }))
/** An agent that a driver provides, and its launch options. */
export const AgentChoice = Type.Object({
  agent: Type.String({ maxLength: 200 }),
  model: choice,
  effort: choice,
  access: choice,
})
export type AgentChoice = Static<typeof AgentChoice>

/** Called when a wait times out. Return `true` if the agent may end its turn, because a message would restart it. */
export const CanEndTurn = query<{ chatId: string }, true>('chat.can-end-turn@1')

/** Called when the owner creates a chat, to connect an agent to it. The return value is merged into the result of `chat.create`. */
export const ConnectAgent = query<
  { chatId: string } & Partial<AgentChoice>,
  { continuationToken?: string; prompt?: string; invitationId?: string }
>('chat.connect-agent@1')
