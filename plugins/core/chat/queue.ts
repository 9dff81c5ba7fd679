// Sends owner messages and manages the private queue. Each function runs inside a transaction.
import { BackchannelError } from '../../../kernel/index.ts'
import {
  InterruptRequested,
  OwnerSending,
  QueueEntryKinds,
  type ActionCaller,
  type Queue,
  type QueueEntry,
  type Chat,
  type QueuedMessage,
  type SendResult,
} from '../../contracts/index.ts'
import type { ChatDependencies, ReleaseDependencies } from './dependencies.ts'
import { attachFiles } from './attachments.ts'
import { isOptionAnswer } from './questions.ts'
import { isWaiting, canReleaseMessage } from './rules/activity.ts'
import { getDefaultSendMode, isStopHold, STOP_HOLD } from './rules/holds.ts'
import { validateText } from './rules/text.ts'
import { appendEntry } from './transcript.ts'

const MAX_QUEUED_MESSAGES = 512
const SEND_ACTION = 'message'
const CANCEL_SEND_ACTION = 'message cancellation'

type MessageState = SendResult['state']

type OwnerMessage = Parameters<Chat['send']>[0] & { caller?: ActionCaller }

/** Whether a message goes to the queue rather than into the transcript. */
function shouldEnqueue(
  { ctx, store }: Pick<ChatDependencies, 'ctx' | 'store'>,
  { chatId, mode, replyToSeq }: OwnerMessage,
): boolean {
  const { activity, questionSeq } = store.chats.getActivityState(chatId)
  const holds = store.chats.listHolds(chatId)
  if (typeof replyToSeq === 'number') return false
  const mayBeAnswer = replyToSeq === undefined
  const chosenMode = mode ?? getDefaultSendMode(holds, mayBeAnswer ? questionSeq : null, ctx.config.defaultMessageMode)
  const isImplicitAnswer = mayBeAnswer && isWaiting(activity) && !holds.some(isStopHold)
  return chosenMode === 'queue' && !isImplicitAnswer
}

/** Runs the command in `input.text`, or puts the message in the queue or the transcript. */
function dispatchMessage(dependencies: ReleaseDependencies, input: OwnerMessage): SendResult {
  const { ctx, store } = dependencies
  const { chatId, id, text, attachmentIds = [], replyToSeq, expectedGoalRevision, caller } = input
  const isQueued = shouldEnqueue(dependencies, input)
  // The agent wrote the option, so it must not run as an owner command.
  const parsedMessage = isOptionAnswer(dependencies, chatId, input)
    ? { text }
    : (ctx.call(OwnerSending, { chatId, text, expectedGoalRevision, caller }) ?? { text })
  if ('reply' in parsedMessage && attachmentIds.length > 0) {
    throw new BackchannelError(
      'invalid',
      'invalid_command',
      'A command cannot have attachments. Send them in a separate message.',
    )
  }
  if ('reply' in parsedMessage)
    return {
      state: 'saved',
      reply: parsedMessage.reply,
      isRefused: parsedMessage.isRefused,
      goalRevision: parsedMessage.goalRevision,
    }
  const message = { id, text: parsedMessage.text, attachments: attachFiles(dependencies, chatId, attachmentIds) }
  if (isQueued) return { state: enqueueMessage(dependencies, chatId, message) }
  // An answer in mode `queue` does not clear a Stop: it is delivered after Resume.
  if (input.mode !== 'queue') store.chats.removeHold(chatId, STOP_HOLD.name)
  if (input.mode === 'interrupt') ctx.call(InterruptRequested, { chatId })
  appendEntry(dependencies, chatId, { ...message, role: 'user', replyToSeq })
  return { state: 'saved' }
}

/**
 * Throws, and so rolls the transaction back, if `operation` clears a Stop that is newer than `expectedStopCount`.
 * It checks the effect and not the text, so that it covers the commands of every plugin.
 */
export function guardNewerStop<T>(
  { store }: Pick<ChatDependencies, 'store'>,
  { chatId, expectedStopCount }: Pick<OwnerMessage, 'chatId' | 'expectedStopCount'>,
  operation: () => T,
): T {
  const isStopped = (): boolean => store.chats.listHolds(chatId).some(isStopHold)
  if (expectedStopCount === undefined || !isStopped()) return operation()
  const { stopCount } = store.chats.get(chatId)
  const result = operation()
  if (stopCount > expectedStopCount && !isStopped()) {
    const message = 'The chat was stopped after this request was sent, so it stays stopped.'
    throw new BackchannelError('conflict', 'chat_stopped', message, { stopCount, expectedStopCount })
  }
  return result
}

export function sendMessage(dependencies: ReleaseDependencies, input: OwnerMessage): SendResult {
  const { db, store } = dependencies
  const { chatId, id, attachmentIds = [] } = input
  store.chats.getActivityState(chatId)
  const text = validateText(input.text, attachmentIds)
  if (db.hasRun({ scope: chatId, action: CANCEL_SEND_ACTION, id }))
    throw new BackchannelError('conflict', 'send_cancelled', `The message with id "${id}" was cancelled.`)

  const { result, isRepeat } = db.once(
    { scope: chatId, action: SEND_ACTION, id, input: [text, ...attachmentIds] },
    () => guardNewerStop(dependencies, input, () => dispatchMessage(dependencies, { ...input, text })),
  )
  return isRepeat ? { ...result, state: getMessageState(dependencies, chatId, id) } : result
}

/** Records `id` as cancelled, so that a request still in flight is rejected. Returns false if the message has arrived. */
export function cancelSend({ db, store }: Pick<ChatDependencies, 'db' | 'store'>, chatId: string, id: string): boolean {
  store.chats.get(chatId)
  if (db.hasRun({ scope: chatId, action: SEND_ACTION, id })) return false
  db.once({ scope: chatId, action: CANCEL_SEND_ACTION, id, input: null }, () => null)
  return true
}

export function assertQueueNotFull({ store }: Pick<ChatDependencies, 'store'>, chatId: string): void {
  if (store.queue.count(chatId) >= MAX_QUEUED_MESSAGES) {
    const message = `The queue is at its limit of ${MAX_QUEUED_MESSAGES} messages. Remove one, or steer with this one.`
    throw new BackchannelError('conflict', 'queue_full', message)
  }
}

function enqueueMessage(
  dependencies: ReleaseDependencies,
  chatId: string,
  entry: Omit<QueuedMessage, 'revision'>,
): MessageState {
  const { store, feed } = dependencies
  assertQueueNotFull(dependencies, chatId)
  store.queue.add(chatId, entry)
  store.chats.update(chatId, { emptyWaitsSince: null })
  feed.markQueueChanged(chatId)
  return releaseIfDue(dependencies, chatId) === entry.id ? 'saved' : 'queued'
}

/** Returns the id of the first queued message, unless it has a `kind` whose plugin is not running. */
export function getNextQueuedId(
  { ctx, store }: Pick<ChatDependencies, 'ctx' | 'store'>,
  chatId: string,
): string | undefined {
  const firstEntry = store.queue.getFirst(chatId)
  return firstEntry?.kind && !ctx.find(QueueEntryKinds, firstEntry.kind) ? undefined : firstEntry?.id
}

function getEntryKind({ ctx }: Pick<ChatDependencies, 'ctx'>, kind: string) {
  const entryKind = ctx.find(QueueEntryKinds, kind)
  if (entryKind) return entryKind
  const message = `The plugin for a queued entry of kind "${kind}" is not running. Enable it, or remove the entry.`
  throw new BackchannelError('conflict', 'unknown_entry_kind', message)
}

export function addQueueEntry(dependencies: ReleaseDependencies, { chatId, ...entry }: QueueEntry): MessageState {
  const { id, kind, data } = entry
  dependencies.store.chats.get(chatId)
  const text = validateText(entry.text, [])
  dependencies.db.once({ scope: chatId, action: SEND_ACTION, id, input: { text, kind, data } }, () =>
    enqueueMessage(dependencies, chatId, { ...entry, text }),
  )
  return getMessageState(dependencies, chatId, id)
}

export function editQueueEntry(
  dependencies: ReleaseDependencies,
  ...[{ chatId, id, expectedRevision }, edit]: Parameters<Queue['editEntry']>
): void {
  const { text, data } = edit({ chatId, ...getQueuedMessage(dependencies, chatId, id) })
  editQueuedMessage(dependencies, chatId, id, text, expectedRevision, data)
}

/** Releases the next message if the rules allow it, and returns its id. */
export function releaseIfDue(dependencies: ReleaseDependencies, chatId: string): string | undefined {
  const { store, presence } = dependencies
  const id = getNextQueuedId(dependencies, chatId)
  if (id === undefined) return undefined
  const chat = store.chats.get(chatId)
  const isDue = canReleaseMessage({
    activity: chat.activity,
    hasOpenQuestion: chat.questionSeq !== null,
    hasUnacknowledged: store.inbox.hasAny(chatId),
    isHeld: store.chats.listHolds(chatId).length > 0,
    isSilent: presence.get(chat).silent,
  })
  if (!isDue) return undefined
  releaseMessage(dependencies, chatId, id)
  return id
}

/**
 * Moves a queued message to the transcript. It was written in advance, so it is an answer only with an explicit
 * `replyToSeq`.
 */
export function releaseMessage(
  dependencies: ReleaseDependencies,
  chatId: string,
  id: string,
  replyToSeq: number | null = null,
): void {
  const { text: queuedText, attachments, kind, data } = getQueuedMessage(dependencies, chatId, id)
  dependencies.store.queue.remove(chatId, id)
  const text = kind
    ? getEntryKind(dependencies, kind).release({ chatId, id, text: queuedText, kind, data })
    : queuedText
  dependencies.feed.markQueueChanged(chatId)
  appendEntry(dependencies, chatId, { id, role: 'user', text, attachments, replyToSeq })
}

export function getMessageState(
  { db, store }: Pick<ChatDependencies, 'db' | 'store'>,
  chatId: string,
  id: string,
): MessageState {
  store.chats.get(chatId)
  if (store.queue.get(chatId, id)) return 'queued'
  if (store.queue.isTrashed(chatId, id)) return 'removed'
  if (db.hasRun({ scope: chatId, action: SEND_ACTION, id })) return 'saved'
  throw new BackchannelError('not_found', 'unknown_message', `This chat has no message "${id}".`)
}

/** Returns the queued message `id`. Throws if it has been released or removed. */
export function getQueuedMessage(
  dependencies: Pick<ChatDependencies, 'db' | 'store'>,
  chatId: string,
  id: string,
): QueuedMessage {
  const message = dependencies.store.queue.get(chatId, id)
  if (message) return message
  throw getMessageState(dependencies, chatId, id) === 'saved'
    ? new BackchannelError('conflict', 'already_released', 'That message has already gone to the agent.')
    : new BackchannelError('not_found', 'message_removed', 'That message was removed from the queue.')
}

export function editQueuedMessage(
  dependencies: Pick<ChatDependencies, 'ctx' | 'db' | 'store' | 'feed'>,
  chatId: string,
  id: string,
  text: string,
  expectedRevision: number,
  data?: unknown,
): QueuedMessage {
  const currentMessage = getQueuedMessage(dependencies, chatId, id)
  const validText = validateText(text, currentMessage.attachments)
  if (currentMessage.kind) getEntryKind(dependencies, currentMessage.kind).validateText(chatId, validText)
  const editedMessage = {
    ...currentMessage,
    text: validText,
    data: data ?? currentMessage.data,
    revision: expectedRevision + 1,
  }
  const isRepeat =
    currentMessage.revision === editedMessage.revision &&
    JSON.stringify(currentMessage) === JSON.stringify(editedMessage)
  if (isRepeat) return editedMessage
  if (currentMessage.revision !== expectedRevision) {
    const message = 'That message was edited elsewhere in the meantime. Review the current text before editing it.'
    throw new BackchannelError('conflict', 'stale_revision', message, { current: currentMessage })
  }
  dependencies.store.queue.edit(chatId, editedMessage)
  dependencies.db.eraseDeleted()
  dependencies.feed.markQueueChanged(chatId)
  return editedMessage
}

export function steerQueuedMessage(
  dependencies: ReleaseDependencies,
  chatId: string,
  id: string,
  replyToSeq?: number | null,
): void {
  if (getMessageState(dependencies, chatId, id) === 'saved') return
  releaseMessage(dependencies, chatId, id, replyToSeq)
  dependencies.store.chats.removeHold(chatId, STOP_HOLD.name)
}

export function moveQueuedMessage(
  dependencies: Pick<ChatDependencies, 'db' | 'store' | 'feed'>,
  chatId: string,
  id: string,
  beforeId: string | undefined,
): void {
  for (const messageId of [id, beforeId ?? id]) getQueuedMessage(dependencies, chatId, messageId)
  if (id === beforeId) return
  const orderedIds = dependencies.store.queue
    .listPreviews(chatId)
    .map((message) => message.id)
    .filter((queuedId) => queuedId !== id)
  orderedIds.splice(beforeId === undefined ? orderedIds.length : orderedIds.indexOf(beforeId), 0, id)
  dependencies.store.queue.reorder(chatId, orderedIds)
  dependencies.feed.markQueueChanged(chatId)
}
