import type { Db } from '../../../contracts/index.ts'
import { MAX_MESSAGES_PER_RESULT, type PendingMessage } from '../rules/delivery.ts'

const MAX_LISTED_EXPIRED = 20

interface WakeColumns {
  wokenBy: 'latest' | 'earlier' | null
}

export type InboxStore = ReturnType<typeof createInboxStore>

export function createInboxStore(db: Db) {
  const insertMessage = db.prepare('INSERT INTO chat_inbox (chatId, seq, length) VALUES (?, ?, ?)')
  // The limit covers one result to acknowledge, one to deliver, and one more message to compute `more`.
  const selectOldest = db.prepare<PendingMessage & WakeColumns>(
    `SELECT * FROM chat_inbox WHERE chatId = ? ORDER BY seq LIMIT ${2 * MAX_MESSAGES_PER_RESULT + 1}`,
  )
  const selectAny = db.prepare<object>('SELECT 1 FROM chat_inbox WHERE chatId = ?')
  const selectAnyUnread = db.prepare<object>("SELECT 1 FROM chat_inbox WHERE chatId = ? AND state = 'saved'")
  const updateDelivery = db.prepare(
    'UPDATE chat_inbox SET state = ?, partStart = ?, partEnd = ?, repeats = ? WHERE chatId = ? AND seq = ?',
  )
  const selectAll = db.prepare<{ seq: number } & WakeColumns>(
    'SELECT seq, wokenBy FROM chat_inbox WHERE chatId = ? ORDER BY seq',
  )
  const selectSeqById = db.prepare<{ seq: number }>(
    'SELECT seq FROM chat_inbox CROSS JOIN chat_messages USING (chatId, seq) WHERE chatId = ? AND id = ?',
  )
  const updateWokenBy = db.prepare('UPDATE chat_inbox SET wokenBy = ? WHERE chatId = ? AND seq = ?')
  const deleteBySeq = db.prepare('DELETE FROM chat_inbox WHERE chatId = ? AND seq = ?')
  const insertExpired = db.prepare(
    'INSERT INTO chat_lapsed SELECT chatId, seq, state FROM chat_inbox WHERE chatId = ? AND seq = ?',
  )
  const selectLatestExpired = db.prepare<{ seq: number }>(
    `SELECT seq FROM chat_lapsed WHERE chatId = ? ORDER BY seq DESC LIMIT ${MAX_LISTED_EXPIRED}`,
  )
  const deleteExpired = db.prepare<{ seq: number }>(
    'DELETE FROM chat_lapsed WHERE chatId = ? AND seq <= ? RETURNING seq',
  )
  const resetDelivered = db.prepare<{ seq: number }>(
    "UPDATE chat_inbox SET state = 'saved', partStart = 0, partEnd = 0, repeats = 0, wokenBy = NULL WHERE chatId = ? AND state != 'saved' RETURNING seq",
  )
  const resetBySeq = db.prepare(
    "UPDATE chat_inbox SET state = 'saved', partStart = 0, partEnd = 0, wokenBy = NULL WHERE chatId = ? AND seq = ?",
  )
  const toSortedSeqs = (rows: { seq: number }[]): number[] => rows.map(({ seq }) => seq).sort((a, b) => a - b)

  return {
    add: (chatId: string, seq: number, length: number): void => void insertMessage.run(chatId, seq, length),
    listOldest: (chatId: string) => selectOldest.all(chatId),
    listAll: (chatId: string) => selectAll.all(chatId),
    findSeq: (chatId: string, messageId: string): number | undefined => selectSeqById.get(chatId, messageId)?.seq,
    markWoken: (chatId: string, seq: number, wokenBy: WakeColumns['wokenBy']): void =>
      void updateWokenBy.run(wokenBy, chatId, seq),
    hasAny: (chatId: string): boolean => selectAny.get(chatId) !== undefined,
    /** Whether there is a message that has not been delivered. */
    hasUnread: (chatId: string): boolean => selectAnyUnread.get(chatId) !== undefined,
    save(chatId: string, { seq, state, partStart, partEnd, repeats }: PendingMessage): void {
      updateDelivery.run(state, partStart, partEnd, repeats, chatId, seq)
    },
    remove: (chatId: string, seq: number): void => void deleteBySeq.run(chatId, seq),
    /** Resets every delivered message to `saved`, and returns their `seq`. */
    resetDeliveries: (chatId: string): number[] => toSortedSeqs(resetDelivered.all(chatId)),

    /** Returns whether the message was still unacknowledged. */
    requeue: (chatId: string, seq: number): boolean => resetBySeq.run(chatId, seq).changes > 0,

    expire(chatId: string, seq: number): void {
      insertExpired.run(chatId, seq)
      deleteBySeq.run(chatId, seq)
    },
    listLatestExpired: (chatId: string): number[] => toSortedSeqs(selectLatestExpired.all(chatId)),
    removeExpired: (chatId: string, throughSeq: number): number[] =>
      toSortedSeqs(deleteExpired.all(chatId, throughSeq)),
  }
}
