import { collection, findInvalidField, Type, type Static } from '../../kernel/index.ts'
import type { ChatSummary } from './chat-summary.ts'

/** Selects an item's section and style: `running` and `waiting` are listed as running, and the rest as needing the owner. */
export const InboxState = Type.Enum(['asking', 'refused', 'stuck', 'failed', 'running', 'waiting'])

export const InboxItem = Type.Object({
  /** Unique within its contributor and chat. A different request or question needs a different key. */
  key: Type.String(),
  state: InboxState,
  /** A few words, such as "Goal blocked". */
  label: Type.String(),
  /** Plain text. */
  text: Type.Optional(Type.String()),
  /** When the wait ends, in ms since the epoch. */
  until: Type.Optional(Type.Integer()),
  /** Adds a field whose text is sent to the chat with this `replyToSeq`, and a button for each option. */
  reply: Type.Optional(
    Type.Object({ replyToSeq: Type.Union([Type.Integer(), Type.Null()]), options: Type.Array(Type.String()) }),
  ),
  /** Each calls an owner action with `input` and the item's `chatId`. */
  buttons: Type.Optional(
    Type.Array(Type.Object({ label: Type.String(), action: Type.String(), input: Type.Optional(Type.Object({})) })),
  ),
  /** Selects the renderer in the `inboxItem` slot, which draws `data` in place of `text`. */
  kind: Type.Optional(Type.String()),
  data: Type.Optional(Type.Unknown()),
})
export type InboxItem = Static<typeof InboxItem>

export const CompletionDetails = Type.Object({
  changes: Type.Optional(
    Type.Object({ fileCount: Type.Integer(), additions: Type.Integer(), deletions: Type.Integer() }),
  ),
  costUsd: Type.Optional(Type.Number()),
  /** The agent changed the owner's objective before it completed the goal. */
  isObjectiveRewritten: Type.Optional(Type.Boolean()),
})
export type CompletionDetails = Static<typeof CompletionDetails>

export interface InboxContributor {
  name: string
  /** Called for every chat once, and again after a chat changes. Call `chat.refresh` when the result changes. */
  listItems?(chat: ChatSummary): InboxItem[]
  /** Called for each listed completion: of the goal at `goalRevision`, or else of the chat's latest request. */
  getCompletionDetails?(
    chatId: string,
    goalRevision?: number,
  ): CompletionDetails | undefined | Promise<CompletionDetails | undefined>
}

export const InboxContributors = collection<InboxContributor>('inbox.contributors@1', 'name', (contributor) =>
  findInvalidField(contributor, { name: 'string' }),
)
