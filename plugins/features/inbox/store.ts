import type { Db, InboxCompletion } from '../../contracts/index.ts'

const migrations = [
  `-- One row for each completed goal, and one with goalRevision 0 for the chat's latest request.
  CREATE TABLE inbox_completions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chatId TEXT NOT NULL,
    goalRevision INTEGER NOT NULL,
    at INTEGER NOT NULL,
    seenAt INTEGER,
    state TEXT NOT NULL,
    passedCheck TEXT,
    text TEXT NOT NULL,
    UNIQUE (chatId, goalRevision)
  ) STRICT`,
]

export interface CompletionRow extends Pick<InboxCompletion, 'id' | 'at' | 'state' | 'text'> {
  chatId: string
  goalRevision: number
  seenAt: number | null
  passedCheck: string | null
}

/** Selects the completions that are unseen or were seen after `seenAfter`, without the requests of `runningChatIds`. */
export interface CompletionFilter {
  seenAfter: number
  runningChatIds: string[]
}

const FROM_FILTERED = `FROM inbox_completions
  WHERE (seenAt ISNULL OR seenAt > ?) AND (goalRevision > 0 OR chatId NOT IN (SELECT value FROM json_each(?)))`

const toParameters = ({ seenAfter, runningChatIds }: CompletionFilter) => [seenAfter, JSON.stringify(runningChatIds)]

export type InboxStore = ReturnType<typeof openStore>

export function openStore(db: Db) {
  db.migrate('inbox', migrations)
  db.declareScopedTables('chatId', ['inbox_completions'])
  const replaceCompletion = db.prepare(
    'REPLACE INTO inbox_completions VALUES (NULL, :chatId, :goalRevision, :at, NULL, :state, :passedCheck, :text)',
  )
  const selectCompletions = db.prepare<CompletionRow>(`SELECT * ${FROM_FILTERED} ORDER BY id DESC LIMIT ?`)
  const selectCount = db.prepare<{ count: number }>(`SELECT count(*) AS count ${FROM_FILTERED}`)
  const selectChatRow = db.prepare<object>('SELECT 1 FROM inbox_completions WHERE chatId = ?')
  const updateSeenAt = db.prepare('UPDATE inbox_completions SET seenAt = ? WHERE id = ? AND seenAt ISNULL')
  const deleteSeen = db.prepare('DELETE FROM inbox_completions WHERE seenAt <= ?')
  const deleteThrough = db.prepare('DELETE FROM inbox_completions WHERE id <= ?')

  return {
    saveCompletion: (completion: Omit<CompletionRow, 'id' | 'seenAt'>): void => void replaceCompletion.run(completion),
    /** Newest first. */
    listCompletions: (filter: CompletionFilter, limit: number): CompletionRow[] =>
      selectCompletions.all(...toParameters(filter), limit),
    countCompletions: (filter: CompletionFilter): number => selectCount.get(...toParameters(filter))!.count,
    hasCompletion: (chatId: string): boolean => !!selectChatRow.get(chatId),
    markSeen: (id: number, now: number): void => void updateSeenAt.run(now, id),
    removeSeenUntil: (timestamp: number): void => void deleteSeen.run(timestamp),
    removeThrough: (id: number): void => void deleteThrough.run(id),
  }
}
