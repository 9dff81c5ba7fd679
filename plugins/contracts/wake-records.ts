import { Type, type Static } from '../../kernel/index.ts'

export const WakeState = Type.Enum(['preparing', 'sending', 'accepted', 'approved', 'unsent', 'uncertain'])
export type WakeState = Static<typeof WakeState>

/** The reason for a wake. `both` is messages and the goal; `resume` is interrupted work. */
export const WakePurpose = Type.Enum(['pairing', 'messages', 'goal', 'both', 'resume'])
export type WakePurpose = Static<typeof WakePurpose>

export const WakeRecord = Type.Object({
  /** Sequence number within the chat, starting at 1. */
  number: Type.Integer(),
  at: Type.Integer(),
  agent: Type.String(),
  purpose: WakePurpose,
  trigger: Type.Enum(['automatic', 'retry', 'owner']),
  state: WakeState,
  /** The `UnsentReason`, if `state` is `unsent`. */
  reason: Type.Optional(Type.String()),
  message: Type.Optional(Type.String()),
  /** The `seq` of each message that the prompt included or referenced. */
  seqs: Type.Array(Type.Integer()),
  /** The time of the agent's first activity after this wake. */
  answeredAt: Type.Optional(Type.Integer()),
})
export type WakeRecord = Static<typeof WakeRecord>
