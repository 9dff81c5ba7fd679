import { Type, type Static } from '../../kernel/index.ts'
import { Attachment } from './chat-attachments.ts'

export const SendMode = Type.Enum(['queue', 'steer'])
export type SendMode = Static<typeof SendMode>

/** `saved` in the transcript, `delivered` in a tool result, `acknowledged` by a later call of the agent. */
export const Receipt = Type.Enum(['saved', 'delivered', 'acknowledged'])
export type Receipt = Static<typeof Receipt>

export const Message = Type.Object({
  id: Type.String(),
  /** Sequence number in the chat's transcript, starting at 1, without gaps. */
  seq: Type.Integer(),
  role: Type.Enum(['user', 'agent', 'warning']),
  text: Type.String(),
  at: Type.Integer(),
  receipt: Type.Optional(Receipt),
  attachments: Type.Optional(Type.Array(Attachment)),
  /** The number of the agent's tool calls since the previous entry, excluding its writes and waits. */
  calls: Type.Optional(Type.Integer()),
  /** The heading of a status report, such as "Goal completed". */
  label: Type.Optional(Type.String()),
  /** Selects the renderer that draws `data` in the owner app. Without a renderer, and everywhere else, `text` is used. */
  kind: Type.Optional(Type.String()),
  /** The JSON payload of an entry that has a `kind`. Only the owner receives it. */
  data: Type.Optional(Type.Unknown()),
  /** Present on a question: the suggested answers. May be empty. */
  options: Type.Optional(Type.Array(Type.String())),
  /**
   * The `seq` of the entry that this one answers, or `null` if it is not an answer. Omitted if the transcript order
   * implies it.
   */
  replyToSeq: Type.Optional(Type.Union([Type.Integer(), Type.Null()])),
})
export type Message = Static<typeof Message>

/** The limit on an entry's `data`, as UTF-8 JSON. */
export const MAX_ENTRY_DATA_BYTES = 64 * 1024

/** A transcript entry that a plugin posts. `data` requires a `kind`, which has 1 to 100 characters. */
export interface PostedEntry extends Pick<Message, 'text' | 'label' | 'kind' | 'data'> {
  role: 'agent' | 'warning'
}
