import type { Db } from '../../contracts/index.ts'

const migrations = [
  `CREATE TABLE journal_files (
    chatId TEXT NOT NULL,
    fileName TEXT NOT NULL,
    through INTEGER NOT NULL,
    stamp TEXT,
    PRIMARY KEY (chatId, fileName)
  ) STRICT;

  -- The owner's text that was taken after an entry. An editor that holds that old copy may save it again, with more.
  CREATE TABLE journal_additions (
    chatId TEXT NOT NULL,
    fileName TEXT NOT NULL,
    after INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (chatId, fileName, after)
  ) STRICT`,
  `-- Deleted chats whose folders may still be there.
  CREATE TABLE journal_remains (chatId TEXT PRIMARY KEY) STRICT, WITHOUT ROWID`,
  `ALTER TABLE journal_files ADD COLUMN pendingBytes INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE journal_files ADD COLUMN pendingAfter INTEGER`,
]

export interface FileState {
  /** The last entry that was written. */
  lastEntryNumber: number
  /** The file's inode, size and mtime after that write. While it matches, the file need not be read. */
  fingerprint: string | null
  /** The length of the owner's last line while it lacks its LF. New entries are inserted before it. */
  pendingBytes: number
  /** The last entry that the file showed when that line was first saved. */
  pendingAfter: number | null
}

export const INITIAL_STATE: FileState = { lastEntryNumber: 0, fingerprint: null, pendingBytes: 0, pendingAfter: null }

export type FileStore = ReturnType<typeof openStore>

export function openStore(db: Db) {
  db.migrate('journals', migrations)
  db.declareScopedTables('chatId', ['journal_files', 'journal_additions'])
  db.declareScopeCleanup('journals', { fileQuery: "SELECT 'chats/' || @scope || '/!(workspace)' AS pattern" })
  const selectState = db.prepare<FileState>(
    `SELECT through AS lastEntryNumber, stamp AS fingerprint, pendingBytes, pendingAfter
    FROM journal_files WHERE chatId = ? AND fileName = ?`,
  )
  const upsertState = db.prepare('REPLACE INTO journal_files VALUES (?, ?, ?, ?, ?, ?)')
  const selectAddition = db.prepare<{ text: string }>(
    'SELECT text FROM journal_additions WHERE chatId = ? AND fileName = ? AND after = ?',
  )
  const upsertAddition = db.prepare('REPLACE INTO journal_additions VALUES (?, ?, ?, ?)')
  const deleteStates = db.prepare('DELETE FROM journal_files WHERE chatId = ?')
  const deleteAdditions = db.prepare('DELETE FROM journal_additions WHERE chatId = ?')
  const insertPendingDeletion = db.prepare('INSERT INTO journal_remains VALUES (?)')
  const selectPendingDeletions = db.prepare<{ chatId: string }>('SELECT chatId FROM journal_remains')
  const deletePendingDeletion = db.prepare('DELETE FROM journal_remains WHERE chatId = ?')

  return {
    getState: (chatId: string, fileName: string): FileState => selectState.get(chatId, fileName) ?? INITIAL_STATE,
    saveState: (
      chatId: string,
      fileName: string,
      { lastEntryNumber, fingerprint, pendingBytes, pendingAfter }: FileState,
    ): void => void upsertState.run(chatId, fileName, lastEntryNumber, fingerprint, pendingBytes, pendingAfter),
    getAddition: (chatId: string, fileName: string, entryNumber: number): string | undefined =>
      selectAddition.get(chatId, fileName, entryNumber)?.text,
    saveAddition: (chatId: string, fileName: string, entryNumber: number, text: string): void =>
      void upsertAddition.run(chatId, fileName, entryNumber, text),
    deleteChat(chatId: string): void {
      deleteStates.run(chatId)
      deleteAdditions.run(chatId)
      insertPendingDeletion.run(chatId)
    },
    listPendingDeletions: (): string[] => selectPendingDeletions.all().map(({ chatId }) => chatId),
    clearPendingDeletion: (chatId: string): void => void deletePendingDeletion.run(chatId),
  }
}
