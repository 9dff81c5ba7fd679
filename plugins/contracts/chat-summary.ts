import { Type, type Static } from '../../kernel/index.ts'
import { SendMode } from './chat-messages.ts'
import { Hold } from './queue.ts'

/**
 * A chat's displayed state. `not_listening`: there is work, and the agent has made no call since it ended its turn.
 * `silent`: it was working, and is away or offline. `listening` and `idle`: no work, with and without an open wait.
 * `deferred`: there is work, and its wake waits for a time, such as the reset of a usage limit.
 */
export const ChatStatus = Type.Enum([
  'stopped',
  'needs_owner',
  'waking',
  'retrying',
  'deferred',
  'no_agent',
  'not_listening',
  'working',
  'silent',
  'listening',
  'idle',
])
export type ChatStatus = Static<typeof ChatStatus>

const ChatSummaryFields = Type.Object({
  id: Type.String(),
  title: Type.String(),
  /** The start of the latest message. */
  preview: Type.String(),
  /** The agent type, if it can be detected from the agent's calls. */
  agent: Type.Optional(Type.String()),
  /** The displayed state. `activity` is the protocol state, which is `working` as soon as there is work. */
  status: ChatStatus,
  activity: Type.Enum(['working', 'waiting', 'idle']),
  presence: Type.Enum(['online', 'away', 'offline']),
  /** The agent has an open wait, so a message is delivered immediately. */
  listening: Type.Boolean(),
  /** The agent has exceeded the inactivity timeout, so no queued message is released until its next call. */
  silent: Type.Boolean(),
  stopped: Type.Boolean(),
  /** How many times the chat has been stopped: the `expectedStopCount` to send with a message. */
  stopCount: Type.Integer(),
  unread: Type.Boolean(),
  /** The chat is blocked until the owner answers or acts. */
  needsOwner: Type.Boolean(),
  pinned: Type.Boolean(),
  archived: Type.Boolean(),
  project: Type.Optional(Type.String()),
  /** The number of tool calls since the latest entry, counted as in `Message.calls`. */
  calls: Type.Integer(),
  queued: Type.Integer(),
  holds: Type.Array(Hold),
  /** The mode used if `chat.send` omits `mode`. */
  defaultMode: SendMode,
  /** The `seq` of the question that awaits an answer. */
  questionSeq: Type.Optional(Type.Integer()),
  /** The `seq` of each question that can still be answered, oldest first. */
  openQuestionSeqs: Type.Array(Type.Integer()),
  /** Present if a message sent now would be an answer: the `replyToSeq` to send with it. */
  replyToSeq: Type.Optional(Type.Integer()),
  /** Incremented at each handoff. */
  generation: Type.Integer(),
  lastSeq: Type.Integer(),
  lastSeenAt: Type.Optional(Type.Integer()),
  updatedAt: Type.Integer(),
})

/** The fields that plugins add to a summary through `SummaryContributors`. A contract extends it with `declare module`. */
export interface KnownSummaryFields {}

export type ChatSummary = Static<typeof ChatSummaryFields> & Partial<KnownSummaryFields>
export const ChatSummary = Type.Unsafe<ChatSummary>(ChatSummaryFields)
