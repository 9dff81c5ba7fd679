import { Type, type Static } from '../../kernel/index.ts'
import { AgentChoice } from './chat-agents.ts'
import { Attachment, MAX_ATTACHMENTS } from './chat-attachments.ts'
import { Message, SendMode, type Receipt } from './chat-messages.ts'
import { ChatSummary } from './chat-summary.ts'
import { type KnownDetails } from './chat.ts'
import { action, allowWidget } from './owner-actions.ts'

export const chatId = Type.String({ maxLength: 80 })
const id = Type.String({ minLength: 1, maxLength: 80 })
const text = Type.String()
const title = Type.String({ maxLength: 200 })
const attachments = Type.Optional(Type.Array(Attachment))
const Done = Type.Object({})

const Details = Type.Unsafe<Partial<KnownDetails>>({ type: 'object' })
const Page = { messages: Type.Array(Message), hasMore: Type.Boolean() }
/** Present on an entry that a plugin acts on at its release, such as a queued goal. */
const kind = Type.Optional(Type.String())
const QueuedMessage = Type.Object({
  id,
  text,
  revision: Type.Integer(),
  attachments,
  kind,
  data: Type.Optional(Type.Unknown()),
})
const QueuePreview = Type.Object({
  id,
  preview: Type.String(),
  revision: Type.Integer(),
  fileCount: Type.Integer(),
  kind,
})
export type QueuedMessage = Static<typeof QueuedMessage>
export type QueuePreview = Static<typeof QueuePreview>

const replyToSeq = Type.Optional(
  Type.Union([Type.Integer({ minimum: 0 }), Type.Null()], {
    description: 'The entry that this message answers, or null if it is not an answer.',
  }),
)

const limit = Type.Integer({ minimum: 1 })
/** `recent` contains the chats that are neither pinned nor archived. */
export const ChatSection = Type.Enum(['pinned', 'recent', 'archived'])
export type ChatSection = Static<typeof ChatSection>

export const expectedStopCount = Type.Optional(
  Type.Integer({ minimum: 0, description: 'The `stopCount` that the sender saw. A later Stop is not cleared.' }),
)

export const chatActions = {
  'chat.list': action(
    'Lists chats, pinned first and then by last update: all, up to `limit`, or up to `sectionLimits` from each section.',
    {
      limit: Type.Optional(limit),
      sectionLimits: Type.Optional(
        Type.Object({ pinned: limit, recent: limit, archived: limit }, { additionalProperties: false }),
      ),
    },
    Type.Object({
      chats: Type.Array(ChatSummary),
      hasMore: Type.Boolean(),
      /** With `sectionLimits`: the sections that have more chats than are listed. */
      sectionsWithMore: Type.Optional(Type.Array(ChatSection)),
      /** The ids of all chats, listed or not, that are unread or need the owner, and are not archived. */
      calling: Type.Array(Type.String()),
    }),
  ),
  'chat.create': action(
    'Creates a chat. With `agent`, a driver starts that agent; otherwise returns a `prompt` that connects any agent to it.',
    {
      title: Type.Optional(title),
      project: Type.Optional(Type.String()),
      worktree: Type.Optional(
        Type.Boolean({ description: 'Gives the chat its own Git worktree and branch of `project`.' }),
      ),
      ...Type.Partial(AgentChoice).properties,
    },
    Type.Object({
      chatId,
      continuationToken: Type.Optional(Type.String()),
      prompt: Type.Optional(Type.String()),
      invitationId: Type.Optional(Type.String()),
    }),
  ),
  'chat.view': allowWidget(
    'read',
    action(
      'Returns the summary, queue, details and latest transcript page of a chat.',
      { chatId },
      Type.Object({ chat: ChatSummary, queue: Type.Array(QueuePreview), details: Details, ...Page }),
    ),
  ),
  'chat.messages': allowWidget(
    'read',
    action(
      'Returns the latest transcript page, or the page that precedes the `seq` in `before`, oldest first.',
      {
        chatId,
        before: Type.Optional(Type.Integer({ minimum: 0 })),
        limit: Type.Optional(Type.Integer({ minimum: 1, maximum: 1000 })),
      },
      Type.Object(Page),
    ),
  ),
  'chat.send': allowWidget(
    'write',
    action(
      'Sends or queues a message. Idempotent by `id`: a repeat returns the current `state` of that message.',
      {
        chatId,
        id,
        text,
        mode: Type.Optional(
          Type.Enum([...SendMode.enum, 'interrupt'], {
            description: '`interrupt` is a steer that first ends the running turn of a live session.',
          }),
        ),
        attachmentIds: Type.Optional(Type.Array(id, { maxItems: MAX_ATTACHMENTS, uniqueItems: true })),
        replyToSeq,
        expectedStopCount,
        expectedGoalRevision: Type.Optional(
          Type.Integer({ minimum: 0, description: 'The goal revision that the sender saw. Only commands check it.' }),
        ),
      },
      Type.Object({
        id,
        state: Type.Enum(['queued', 'saved', 'removed']),
        reply: Type.Optional(Type.String()),
        isRefused: Type.Optional(Type.Boolean()),
        goalRevision: Type.Optional(Type.Integer()),
      }),
    ),
  ),
  'chat.cancelSend': allowWidget(
    'write',
    action(
      'Rejects any later `chat.send` with this `id`. `isCancelled` is false if the message has already arrived.',
      { chatId, id },
      Type.Object({ isCancelled: Type.Boolean() }),
    ),
  ),
  'chat.stop': allowWidget(
    'write',
    action(
      'Tells the agent to stop, and holds the queue until the owner acts again. Idempotent by `id`.',
      { chatId, id: Type.Optional(id) },
      Done,
    ),
  ),
  'chat.resume': allowWidget(
    'write',
    action('Clears a Stop without sending a message.', { chatId, expectedStopCount }, Done),
  ),
  'chat.liftHold': action(
    'Removes a hold on the queue that no running plugin manages.',
    { chatId, name: Type.String({ maxLength: 200 }) },
    Done,
  ),
  'chat.markRead': allowWidget(
    'write',
    action('Marks the transcript read up to a `seq`.', { chatId, seq: Type.Integer({ minimum: 0 }) }, Done),
  ),
  'chat.rename': action('Sets the title. An empty one restores the derived title.', { chatId, title }, Done),
  'chat.setProject': action(
    'Assigns the chat to `project`, or to no project if that is omitted.',
    { chatId, project: Type.Optional(Type.String()) },
    Done,
  ),
  'chat.pin': action('Pins or unpins the chat.', { chatId, pinned: Type.Boolean() }, Done),
  'chat.archive': action(
    'Archives or unarchives the chat. Its agent is not notified.',
    { chatId, archived: Type.Boolean() },
    Done,
  ),
  'chat.delete': action(
    'Permanently deletes the chat and its files. Its workspace is kept unless `deleteWorkspace` is true.',
    { chatId, deleteWorkspace: Type.Optional(Type.Boolean()) },
    Done,
  ),

  'queue.list': action(
    'Lists the queued messages in release order.',
    { chatId },
    Type.Object({ messages: Type.Array(QueuedMessage) }),
  ),
  'queue.get': allowWidget('read', action('Returns a queued message.', { chatId, id }, QueuedMessage)),
  'queue.edit': allowWidget(
    'write',
    action(
      'Replaces the text of a queued message that is still at `expectedRevision`.',
      { chatId, id, text, expectedRevision: Type.Integer() },
      QueuedMessage,
    ),
  ),
  'queue.remove': allowWidget('write', action('Deletes a queued message.', { chatId, id }, Done)),
  'queue.restore': allowWidget(
    'write',
    action('Undoes `queue.remove`, within five minutes and before a restart.', { chatId, id }, Done),
  ),
  'queue.steer': allowWidget(
    'write',
    action(
      'Releases a queued message now. It is an answer only with `replyToSeq`.',
      { chatId, id, replyToSeq, expectedStopCount },
      Done,
    ),
  ),
  'queue.move': allowWidget(
    'write',
    action(
      'Moves a queued message in front of the message with the id `before`, or to the end if that is omitted.',
      { chatId, id, before: Type.Optional(id) },
      Done,
    ),
  ),
}

/** The changes that one or more commits made to a chat. Applying it is idempotent. */
export interface ChatChange {
  chat: ChatSummary
  messages: Message[]
  receipts: [seq: number, receipt: Receipt][]
  /** The whole queue, if it changed. */
  queue?: QueuePreview[]
  /** All details, if any changed. */
  details?: Partial<KnownDetails>
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof chatActions> {}
  interface KnownEvents {
    /** On the topics `chat:<id>` and `default`. */
    'chat.changed': ChatChange
    /** On the topic `chats`, after each `chat.changed`. */
    'chat.summaryChanged': { chat: ChatSummary }
    'chat.deleted': { chatId: string }
  }
}
