import { Type, type Static } from '../../kernel/index.ts'
import { AgentChoice } from './chat-agents.ts'

export const Invitation = Type.Object({
  continuationToken: Type.String(),
  /** A one-line prompt that tells any agent to use the token. */
  prompt: Type.String(),
  /** Not a secret. `prompt` is valid while the chat's details have this `invitationId`. */
  invitationId: Type.Optional(Type.String()),
})
export type Invitation = Static<typeof Invitation>

/** The pairing of a chat with a driver's conversation. */
export const PairingLink = Type.Object({
  ...AgentChoice.properties,
  /**
   * Only a `verified` conversation is woken. A `new` one has not been started; a `lapsed` one was replaced by a
   * handoff.
   */
  state: Type.Enum(['new', 'unverified', 'verified', 'lapsed']),
  /** Identifies this pairing attempt. */
  id: Type.String(),
  address: Type.Optional(Type.String()),
  /** The address of the verified pairing that this one replaced. Present until this one is verified. */
  earlierAddress: Type.Optional(Type.String()),
  /** Why the latest verification failed. */
  problem: Type.Optional(Type.String()),
})
export type PairingLink = Static<typeof PairingLink>
