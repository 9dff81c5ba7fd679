import { setImmediate } from 'node:timers/promises'
import { BackchannelError } from '../../../kernel/index.ts'
import { chatActions, implement, type ActionOutput, type OwnerAction } from '../../contracts/index.ts'
import type { ChatDependencies } from './dependencies.ts'
import { createChat } from './creation.ts'
import { deleteChat } from './deletion.ts'
import { addAttachmentUrls } from './attachments.ts'
import { removeOrphanedHold, requestStop, resumeChat } from './holds.ts'
import { renameChat, setProject, setListState } from './metadata.ts'
import {
  cancelSend,
  editQueuedMessage,
  moveQueuedMessage,
  getQueuedMessage,
  guardNewerStop,
  sendMessage,
  steerQueuedMessage,
} from './queue.ts'
import { listChats } from './listing.ts'
import { createTrash } from './trash.ts'
import { collectDetails, buildSummary } from './summary.ts'

const PAGE_SIZE = 50
const MAX_QUEUE_LIST_CHARACTERS = 8 * 1024 * 1024

export function createOwnerActions(
  dependencies: Pick<ChatDependencies, 'ctx' | 'db' | 'clock' | 'projects' | 'store' | 'feed' | 'presence' | 'waits'>,
): OwnerAction[] {
  const { db, store, feed, waits } = dependencies
  const trash = createTrash(dependencies)
  const commitWrite = (work: () => void): Promise<object> => db.write(work).then(() => ({}))

  function getMessagePage(chatId: string, before: number, limit: number): ActionOutput<'chat.messages'> {
    const { messages, hasMore } = store.messages.getPage(chatId, before, limit)
    return { messages: addAttachmentUrls(dependencies, messages), hasMore }
  }

  return implement(chatActions, {
    'chat.list': (input) => listChats(dependencies, input),
    'chat.create': (input) => createChat(dependencies, input),
    'chat.view'({ chatId }) {
      const chat = buildSummary(dependencies, store.chats.getOverview(chatId))
      return {
        chat,
        queue: store.queue.listPreviews(chatId),
        details: collectDetails(dependencies, chatId),
        ...getMessagePage(chatId, chat.lastSeq + 1, PAGE_SIZE),
      }
    },
    'chat.messages': ({ chatId, before = Infinity, limit = PAGE_SIZE }) =>
      getMessagePage(chatId, Math.min(before, store.chats.get(chatId).lastSeq + 1), limit),

    async 'chat.send'(message, context) {
      const hasOpenWait = waits.has(message.chatId)
      const sendResult = await db.write(() => sendMessage(dependencies, { ...message, caller: context?.caller }))
      // Yield, so that the waiting agent's tool result is written before this response: its latency matters more.
      if (hasOpenWait) await setImmediate()
      return { id: message.id, ...sendResult }
    },
    'chat.cancelSend': ({ chatId, id }) => db.write(() => ({ isCancelled: cancelSend(dependencies, chatId, id) })),
    'chat.stop': ({ chatId, id }) => requestStop(dependencies, chatId, id).then(() => ({})),
    'chat.liftHold': ({ chatId, name }) => commitWrite(() => removeOrphanedHold(dependencies, chatId, name)),
    'chat.resume': (input) =>
      commitWrite(() => guardNewerStop(dependencies, input, () => resumeChat(dependencies, input.chatId))),
    'chat.markRead': ({ chatId, seq }) =>
      commitWrite(() => {
        const { ownerReadSeq, lastSeq } = store.chats.get(chatId)
        store.chats.update(chatId, { ownerReadSeq: Math.max(ownerReadSeq, Math.min(seq, lastSeq)) })
        feed.markChatChanged(chatId)
      }),
    'chat.rename': ({ chatId, title }) => commitWrite(() => renameChat(dependencies, chatId, title)),
    'chat.setProject': ({ chatId, project }) => commitWrite(() => setProject(dependencies, chatId, project)),
    'chat.pin': ({ chatId, pinned }) => commitWrite(() => setListState(dependencies, chatId, 'pinned', pinned)),
    'chat.archive': ({ chatId, archived }) =>
      commitWrite(() => setListState(dependencies, chatId, 'archived', archived)),
    'chat.delete': ({ chatId, deleteWorkspace }) =>
      commitWrite(() => deleteChat(dependencies, store.chats.get(chatId).id, deleteWorkspace)),

    'queue.list'({ chatId }) {
      let characterCount = 0
      const messages = store.queue.listPreviews(store.chats.get(chatId).id).map(({ id }) => {
        const message = getQueuedMessage(dependencies, chatId, id)
        characterCount += message.text.length
        if (characterCount <= MAX_QUEUE_LIST_CHARACTERS) return message
        const errorMessage = 'The queue is over the limit of 8 MiB for one response. Use chat.view and queue.get.'
        throw new BackchannelError('too_large', 'queue_too_large', errorMessage)
      })
      return { messages }
    },
    'queue.get': ({ chatId, id }) => getQueuedMessage(dependencies, chatId, id),
    'queue.edit': ({ chatId, id, text, expectedRevision }) =>
      db.write(() => editQueuedMessage(dependencies, chatId, id, text, expectedRevision)),
    'queue.remove': ({ chatId, id }) => commitWrite(() => trash.remove(chatId, id)),
    'queue.restore': ({ chatId, id }) => commitWrite(() => trash.restore(chatId, id)),
    'queue.steer': (input) =>
      commitWrite(() =>
        guardNewerStop(dependencies, input, () =>
          steerQueuedMessage(dependencies, input.chatId, input.id, input.replyToSeq),
        ),
      ),
    'queue.move': ({ chatId, id, before }) => commitWrite(() => moveQueuedMessage(dependencies, chatId, id, before)),
  })
}
