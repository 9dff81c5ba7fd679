// Implements the `Backfill` contract. Each function runs inside a transaction.
import type {
  Backfill,
  BackfillChat,
  BackfillContent,
  BackfillMessage,
  Message,
  Receipt,
} from '../../contracts/index.ts'
import type { ChatDependencies } from './dependencies.ts'
import { attachFiles } from './attachments.ts'
import { addHold } from './holds.ts'
import { renameChat, setProject } from './metadata.ts'
import { MAX_RESULT_CHARACTERS } from './rules/delivery.ts'
import { STOP_HOLD } from './rules/holds.ts'
import { validateText, getSummaryText, buildPlainTextPreview } from './rules/text.ts'
import { deriveTitle } from './transcript.ts'
import { buildReservationKey } from './reservations.ts'

const PREVIEW_CHARACTERS = 120

type MessageContent = Pick<Message, 'text' | 'attachments'>

const buildContent = (
  dependencies: Pick<ChatDependencies, 'ctx'>,
  chatId: string,
  { text, attachmentIds }: BackfillContent,
): MessageContent => ({
  text: validateText(text, attachmentIds),
  attachments: attachFiles(dependencies, chatId, attachmentIds),
})

export function createChat(
  dependencies: Pick<ChatDependencies, 'ctx' | 'db' | 'clock' | 'projects' | 'store' | 'feed' | 'presence'>,
  source: BackfillChat,
): string {
  const { db, clock, store, presence } = dependencies
  const chatId = store.chats.create(source.createdAt)
  store.sources.add(source.sourceKey, chatId)
  store.chats.update(chatId, {
    agent: source.agent ?? null,
    listState: source.listState ?? null,
    lastCallAt: source.lastSeenAt === undefined ? null : Math.min(source.lastSeenAt, clock.now()),
  })
  renameChat(dependencies, chatId, source.title ?? '')
  setProject(dependencies, chatId, source.project)
  db.afterCommit(() => presence.watch(store.chats.get(chatId)))
  return chatId
}

export const appendMessage = (
  dependencies: Pick<ChatDependencies, 'ctx' | 'store' | 'feed'>,
  chatId: string,
  record: BackfillMessage,
): Message => addMessage(dependencies, chatId, record, buildContent(dependencies, chatId, record))

function addMessage(
  dependencies: Pick<ChatDependencies, 'store' | 'feed'>,
  chatId: string,
  record: BackfillMessage,
  content: MessageContent,
): Message {
  const { store, feed } = dependencies
  const { id, role, at, label, receipt = 'acknowledged', isUnread } = record
  const chat = store.chats.get(chatId)
  const seq = chat.lastSeq + 1
  const message: Message = { id, seq, role, at, label, ...content }
  const isOwnerMessage = role === 'user'
  const isPending = isOwnerMessage && receipt !== 'acknowledged'
  const activity = isPending || (isOwnerMessage && chat.activity !== 'idle') ? 'working' : chat.activity
  const summaryText = getSummaryText(content.text, content.attachments)

  store.messages.add(chatId, message)
  store.chats.update(chatId, {
    lastSeq: seq,
    activity,
    preview: buildPlainTextPreview(summaryText, PREVIEW_CHARACTERS),
    updatedAt: Math.max(at, chat.updatedAt),
    lastOwnerSeq: isOwnerMessage ? seq : chat.lastOwnerSeq,
    lastIncomingSeq: isOwnerMessage ? chat.lastIncomingSeq : seq,
    ownerReadSeq: isUnread || chat.ownerReadSeq < chat.lastIncomingSeq ? chat.ownerReadSeq : seq,
    completedSeq: activity === 'idle' ? seq : chat.completedSeq,
  })
  if (isOwnerMessage)
    message.receipt = isPending ? addToInbox(dependencies, chatId, message, receipt === 'delivered') : receipt
  if (isOwnerMessage ? chat.lastOwnerSeq === 0 : chat.derivedTitle === null)
    deriveTitle(dependencies, chatId, summaryText)
  feed.addMessage(chatId, message)
  return message
}

function addToInbox(
  { store }: Pick<ChatDependencies, 'store'>,
  chatId: string,
  { seq, text: { length } }: Message,
  wasDelivered: boolean,
): Receipt {
  // A delivered but unacknowledged message is redelivered as a repeat, unless an undelivered message precedes it.
  const isRepeat = wasDelivered && length <= MAX_RESULT_CHARACTERS && !store.inbox.hasUnread(chatId)
  store.inbox.add(chatId, seq, length)
  if (isRepeat) store.inbox.save(chatId, { seq, length, state: 'unsure', partStart: 0, partEnd: length, repeats: 0 })
  return isRepeat ? 'delivered' : 'saved'
}

/**
 * Applies a release or acknowledgement in the source, so that the message is not delivered twice.
 */
export function syncMessage(
  dependencies: Pick<ChatDependencies, 'store' | 'feed'>,
  chatId: string,
  record: BackfillMessage,
): Message | undefined {
  const { store, feed } = dependencies
  if (record.role !== 'user') return undefined
  const queuedMessage = store.queue.get(chatId, record.id)
  if (queuedMessage) {
    store.queue.remove(chatId, record.id)
    feed.markQueueChanged(chatId)
    return addMessage(dependencies, chatId, record, {
      text: validateText(record.text, queuedMessage.attachments),
      attachments: queuedMessage.attachments,
    })
  }
  const seq = record.receipt === 'acknowledged' && store.inbox.findSeq(chatId, record.id)
  if (!seq) return undefined
  store.inbox.remove(chatId, seq)
  feed.addReceipt(chatId, seq, 'acknowledged')
  return undefined
}

export function enqueueMessage(
  dependencies: Pick<ChatDependencies, 'ctx' | 'db' | 'store' | 'feed'>,
  chatId: string,
  record: BackfillContent,
): void {
  const { db, store, feed } = dependencies
  // Uses the idempotency key of `chat.send`, from which the queue actions derive the state of a message.
  db.once({ scope: chatId, action: 'message', id: record.id, input: record.text }, () =>
    store.queue.add(chatId, { id: record.id, ...buildContent(dependencies, chatId, record) }),
  )
  // The message was queued behind an open request, which only the agent can complete.
  if (store.chats.get(chatId).activity === 'idle') store.chats.update(chatId, { activity: 'working' })
  feed.markQueueChanged(chatId)
}

export function setState(
  dependencies: Pick<ChatDependencies, 'store' | 'feed'>,
  chatId: string,
  { isAsking, isStopped, isHeld }: Parameters<Backfill['setState']>[1],
): void {
  const { store, feed } = dependencies
  if (isAsking && !store.inbox.hasAny(chatId)) store.chats.update(chatId, { activity: 'asking' })
  if (isStopped || (isHeld && store.chats.listHolds(chatId).length === 0)) addHold(dependencies, chatId, STOP_HOLD)
  feed.markChatChanged(chatId)
}

export function reserveConversation(
  { store }: Pick<ChatDependencies, 'store'>,
  chatId: string,
  name: string,
  isRetired = false,
): void {
  if (isRetired || store.conversations.hasCurrent(chatId))
    store.conversations.attachRetired(buildReservationKey(name), chatId)
  else store.conversations.attach(buildReservationKey(name), chatId)
}

export function retractMessages(
  { store, feed }: Pick<ChatDependencies, 'store' | 'feed'>,
  chatId: string,
  messageIds: string[],
  label: string,
): void {
  for (const seq of store.sources.convertToWarnings(chatId, messageIds, label))
    feed.addReceipt(chatId, seq, 'acknowledged')
  for (const id of messageIds) store.queue.remove(chatId, id)
  feed.markQueueChanged(chatId)
}
