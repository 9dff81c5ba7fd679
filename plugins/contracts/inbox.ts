import { service, Type, type Static, type TSchema } from '../../kernel/index.ts'
import { ChatSummary } from './chat-summary.ts'
import { CompletionDetails, InboxItem } from './inbox-items.ts'
import { action } from './owner-actions.ts'

/** Has no members: its provider adds `inboxActions`, and reads `InboxContributors`. */
export const Inbox = service<object>('inbox@1')

export const ListedInboxItem = Type.Object({ ...InboxItem.properties, id: Type.String(), chat: ChatSummary })
export type ListedInboxItem = Static<typeof ListedInboxItem>

/** A goal or request that has ended. A later completion has a greater `id`. */
export const InboxCompletion = Type.Object({
  id: Type.Integer(),
  chat: ChatSummary,
  at: Type.Integer(),
  /** `refused`: the request's last entry is a warning. */
  state: Type.Enum(['finished', 'refused']),
  label: Type.String(),
  text: Type.String(),
  /** The check command that passed. Absent if the result is not verified. */
  passedCheck: Type.Optional(Type.String()),
  isSeen: Type.Boolean(),
  ...CompletionDetails.properties,
})
export type InboxCompletion = Static<typeof InboxCompletion>

const InboxCounts = Type.Object({ needsOwnerCount: Type.Integer(), unseenCount: Type.Integer() })
export type InboxCounts = Static<typeof InboxCounts>

const buildSectionSchema = <Item extends TSchema>(item: Item) =>
  Type.Object({ items: Type.Array(item), totalCount: Type.Integer() })

export const inboxActions = {
  'inbox.list': action(
    'Lists what needs the owner, what is running or waiting, and what has finished: up to `limit` of each, 20 by default.',
    { limit: Type.Optional(Type.Integer({ minimum: 1, maximum: 200 })) },
    Type.Object({
      needsOwner: buildSectionSchema(ListedInboxItem),
      running: buildSectionSchema(ListedInboxItem),
      finished: buildSectionSchema(InboxCompletion),
    }),
  ),
  'inbox.getCounts': action('Counts the items that need the owner, and the unseen completions.', {}, InboxCounts),
  'inbox.markSeen': action(
    'Records that the owner has seen these completions. They stay listed for 30 minutes.',
    { ids: Type.Array(Type.Integer(), { maxItems: 200 }) },
    Type.Object({}),
  ),
  'inbox.clear': action('Removes the completions up to `throughId`.', { throughId: Type.Integer() }, Type.Object({})),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof inboxActions> {}
  interface KnownEvents {
    /** On the topic `inbox`: `inbox.list` may have a new result. Sent from the first listing or count onwards. */
    'inbox.changed': InboxCounts
  }
}
