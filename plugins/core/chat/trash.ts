// Removes queued messages. Their text is kept for undo only in memory, so that no later backup contains it.
import { BackchannelError } from '../../../kernel/index.ts'
import { ChatDeleted, AttachmentStores, TRASH_UNDO_MS, type QueuedMessage } from '../../contracts/index.ts'
import type { ReleaseDependencies } from './dependencies.ts'
import { assertQueueNotFull, getMessageState, getQueuedMessage, releaseIfDue } from './queue.ts'

interface TrashedMessage {
  chatId: string
  message: QueuedMessage
  /** The ids of the messages that preceded it in the queue. */
  precedingIds: string[]
  cancelExpiry(): void
}

/** Both methods run inside a transaction, and are idempotent. */
export interface Trash {
  remove(chatId: string, id: string): void
  restore(chatId: string, id: string): void
}

const getAttachmentIds = ({ attachments = [] }: QueuedMessage): string[] => attachments.map(({ id }) => id)
const buildKey = (chatId: string, id: string): string => `${chatId}:${id}`

export function createTrash(dependencies: ReleaseDependencies): Trash {
  const { ctx, db, clock, store, feed } = dependencies
  const trashedMessages = new Map<string, TrashedMessage>()
  const listQueueIds = (chatId: string): string[] => store.queue.listPreviews(chatId).map(({ id }) => id)

  function evict(key: string): void {
    trashedMessages.get(key)?.cancelExpiry()
    trashedMessages.delete(key)
  }
  ctx.onStop(() => trashedMessages.keys().forEach(evict))
  ctx.on(ChatDeleted, ({ chatId }) =>
    db.afterCommit(() => {
      for (const [key, entry] of trashedMessages) if (entry.chatId === chatId) evict(key)
    }),
  )

  return {
    remove(chatId, id) {
      if (getMessageState(dependencies, chatId, id) === 'removed') return
      const message = getQueuedMessage(dependencies, chatId, id)
      const queueIds = listQueueIds(chatId)
      const precedingIds = queueIds.slice(0, queueIds.indexOf(id))
      for (const attachmentStore of ctx.all(AttachmentStores)) attachmentStore.moveToTrash(getAttachmentIds(message))
      store.queue.trash(chatId, id)
      db.eraseDeleted()
      feed.markQueueChanged(chatId)
      db.afterCommit(() => {
        const key = buildKey(chatId, id)
        evict(key)
        trashedMessages.set(key, {
          chatId,
          message,
          precedingIds,
          cancelExpiry: clock.after(TRASH_UNDO_MS, () => evict(key)),
        })
      })
    },

    restore(chatId, id) {
      if (getMessageState(dependencies, chatId, id) !== 'removed') return
      const key = buildKey(chatId, id)
      const entry = trashedMessages.get(key)
      if (!entry) {
        const message =
          'That message has been erased. It can be restored only for five minutes, and not after a restart.'
        throw new BackchannelError('not_found', 'undo_expired', message)
      }
      assertQueueNotFull(dependencies, chatId)
      for (const attachmentStore of ctx.all(AttachmentStores))
        attachmentStore.restoreFromTrash?.(getAttachmentIds(entry.message))
      const queueIds = listQueueIds(chatId)
      const index = queueIds.findLastIndex((queuedId) => entry.precedingIds.includes(queuedId)) + 1
      store.queue.untrash(chatId, id)
      store.queue.add(chatId, entry.message, entry.message.revision)
      store.queue.reorder(chatId, queueIds.toSpliced(index, 0, id))
      feed.markQueueChanged(chatId)
      releaseIfDue(dependencies, chatId)
      db.afterCommit(() => evict(key))
    },
  }
}
