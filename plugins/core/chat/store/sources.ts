import { hash } from 'node:crypto'
import type { Db } from '../../../contracts/index.ts'

export type SourceStore = ReturnType<typeof createSourceStore>

/** Maps source keys to backfilled chats. A trigger adds a tombstone to `chat_deleted_sources` when one is deleted. */
export function createSourceStore(db: Db) {
  const selectChatId = db.prepare<{ chatId: string }>('SELECT chatId FROM chat_sources WHERE digest = ?')
  const insertSource = db.prepare('INSERT INTO chat_sources VALUES (?, ?)')
  const selectDeleted = db.prepare('SELECT 1 FROM chat_deleted_sources WHERE digest = ?')
  const deleteTombstone = db.prepare('DELETE FROM chat_deleted_sources WHERE digest = ?')
  const updateRoles = db.prepare<{ seq: number }>(`
    UPDATE chat_messages SET role = 'warning', label = ?
    WHERE chatId = ? AND role = 'user' AND id IN (SELECT value FROM json_each(?))
    RETURNING seq`)
  const deleteFromInbox = db.prepare('DELETE FROM chat_inbox WHERE chatId = ? AND seq = ?')
  const deleteFromExpired = db.prepare('DELETE FROM chat_lapsed WHERE chatId = ? AND seq = ?')

  return {
    findChatId: (key: string): string | undefined => selectChatId.get(hash('sha256', key))?.chatId,
    isDeleted: (key: string): boolean => !!selectDeleted.get(hash('sha256', key)),
    add(key: string, chatId: string): void {
      const digest = hash('sha256', key)
      deleteTombstone.run(digest)
      insertSource.run(digest, chatId)
    },
    /** Turns the owner messages among `messageIds` into warnings, cancels their delivery, and returns their `seq`. */
    convertToWarnings(chatId: string, messageIds: string[], label: string): number[] {
      const seqs = updateRoles.all(label, chatId, JSON.stringify(messageIds)).map(({ seq }) => seq)
      for (const seq of seqs) {
        deleteFromInbox.run(chatId, seq)
        deleteFromExpired.run(chatId, seq)
      }
      return seqs
    },
  }
}
