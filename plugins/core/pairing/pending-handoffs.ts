import type { Db } from '../../contracts/index.ts'

export type PendingHandoffs = ReturnType<typeof openPendingHandoffs>

/** The chats whose bound conversation has yet to call `continue_task`. */
export function openPendingHandoffs(db: Db) {
  const insertHandoff = db.prepare('INSERT OR IGNORE INTO pairing_pending_handoffs VALUES (?)')
  const selectHandoff = db.prepare<object>('SELECT 1 FROM pairing_pending_handoffs WHERE chatId = ?')
  const deleteHandoff = db.prepare('DELETE FROM pairing_pending_handoffs WHERE chatId = ?')
  return {
    add: (chatId: string): void => void insertHandoff.run(chatId),
    has: (chatId: string): boolean => selectHandoff.get(chatId) !== undefined,
    remove: (chatId: string): void => void deleteHandoff.run(chatId),
  }
}
