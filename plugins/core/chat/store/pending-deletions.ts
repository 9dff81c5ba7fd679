import type { Db } from '../../../contracts/index.ts'

const BATCH_ROW_COUNT = 200
const BATCH_BYTES = 2 * 1024 * 1024

export type PendingDeletionStore = ReturnType<typeof createPendingDeletionStore>

/**
 * Tracks deleted chats whose messages and idempotency records are purged in batches, being too many for one
 * transaction.
 */
export function createPendingDeletionStore(db: Db) {
  const insertChatId = db.prepare('INSERT INTO chat_remains VALUES (?)')
  const deleteChatId = db.prepare('DELETE FROM chat_remains WHERE chatId = ?')
  const selectChatIds = db.prepare<{ chatId: string }>('SELECT chatId FROM chat_remains')
  const deleteMessageBatch = db.prepare(`
    WITH next AS (SELECT rowid AS id, octet_length(text) AS size FROM chat_messages WHERE chatId = ? LIMIT ${BATCH_ROW_COUNT}),
      summed AS (SELECT id, sum(size) OVER (ORDER BY id) - size AS bytesBefore FROM next)
    DELETE FROM chat_messages WHERE rowid IN (SELECT id FROM summed WHERE bytesBefore < ${BATCH_BYTES})`)

  return {
    add(chatId: string): void {
      insertChatId.run(chatId)
      db.beginErasure(`chat.${chatId}`)
    },
    listChatIds: (): string[] => selectChatIds.all().map(({ chatId }) => chatId),
    /** Deletes one batch of rows. Returns false if there were none left. */
    purgeBatch(chatId: string): boolean {
      if (deleteMessageBatch.run(chatId).changes + db.deleteScope(chatId, BATCH_ROW_COUNT) > 0) return true
      deleteChatId.run(chatId)
      db.eraseDeleted(`chat.${chatId}`)
      return false
    },
  }
}
