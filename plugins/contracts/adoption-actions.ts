import { Type, type Static } from '../../kernel/index.ts'
import { chatId } from './chat-actions.ts'
import { action } from './owner-actions.ts'

const agent = Type.String({ maxLength: 200 })

export const ListedSession = Type.Object({
  agent,
  sessionId: Type.String(),
  title: Type.String(),
  directory: Type.String(),
  updatedAt: Type.Optional(Type.Number()),
  /** The project that contains `directory`. */
  project: Type.Optional(Type.String()),
  /** The chat that already has this conversation. */
  chatId: Type.Optional(Type.String()),
})
export type ListedSession = Static<typeof ListedSession>

export const adoptionActions = {
  'session.list': action(
    "Lists the agents' own sessions, newest first. Without `agent`, an agent whose listing fails is in `errors`.",
    { agent: Type.Optional(agent) },
    Type.Object({
      sessions: Type.Array(ListedSession),
      errors: Type.Array(Type.Object({ agent, message: Type.String() })),
    }),
  ),
  'session.adopt': action(
    'Creates a chat that continues a session of `session.list`, or returns the chat that already has it.',
    { agent, sessionId: Type.String({ maxLength: 1000 }) },
    Type.Object({ chatId }),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof adoptionActions> {}
}
