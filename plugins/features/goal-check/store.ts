import type { CheckResult, Db } from '../../contracts/index.ts'

const migrations = [
  `-- The latest finished run of each chat's check.
  CREATE TABLE goal_checks (
    chatId TEXT PRIMARY KEY,
    goalId INTEGER NOT NULL,
    result TEXT NOT NULL,
    fileState TEXT,
    repeatCount INTEGER NOT NULL
  ) STRICT;

  -- The chats whose goal had a check, but no project, when the owner last changed it.
  CREATE TABLE goal_check_unassigned (chatId TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

  -- The marker of each run in progress. A row that survives a restart may have orphaned processes.
  CREATE TABLE goal_check_runs (marker TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

  CREATE TABLE goal_check_defaults (project TEXT PRIMARY KEY, command TEXT NOT NULL) STRICT`,
]

export interface CheckRecord {
  goalId: number
  result: CheckResult
  /** Identifies the content of the directory after a failed run. Null if it is unknown. */
  fileState: string | null
  /** How many consecutive runs had this failure, with no change to the files between them. */
  repeatCount: number
}

export type CheckStore = ReturnType<typeof openStore>

export function openStore(db: Db) {
  db.migrate('goal-check', migrations)
  db.declareScopedTables('chatId', ['goal_checks', 'goal_check_unassigned'])
  // Statements are prepared on use, because they run rarely and would delay the service's start.
  const runStatement = (sql: string, ...parameters: unknown[]): void => void db.prepare(sql).run(...parameters)
  const selectRecord = db.prepare<Omit<CheckRecord, 'result'> & { result: string }>(
    'SELECT goalId, result, fileState, repeatCount FROM goal_checks WHERE chatId = ? AND goalId = ?',
  )

  return {
    findRecord(chatId: string, goalId: number): CheckRecord | undefined {
      const row = selectRecord.get(chatId, goalId)
      return row && { ...row, result: JSON.parse(row.result) }
    },
    saveRecord: (chatId: string, { goalId, result, fileState, repeatCount }: CheckRecord): void =>
      runStatement(
        'REPLACE INTO goal_checks VALUES (?, ?, ?, ?, ?)',
        chatId,
        goalId,
        JSON.stringify(result),
        fileState,
        repeatCount,
      ),
    resetRepeatCount: (chatId: string): void =>
      runStatement('UPDATE goal_checks SET repeatCount = 0 WHERE chatId = ?', chatId),

    isUnassigned: (chatId: string): boolean =>
      !!db.prepare<object>('SELECT 1 FROM goal_check_unassigned WHERE chatId = ?').get(chatId),
    setUnassigned: (chatId: string, isUnassigned: boolean): void =>
      runStatement(
        isUnassigned
          ? 'REPLACE INTO goal_check_unassigned VALUES (?)'
          : 'DELETE FROM goal_check_unassigned WHERE chatId = ?',
        chatId,
      ),

    listRunMarkers: (): string[] =>
      db
        .prepare<{ marker: string }>('SELECT marker FROM goal_check_runs')
        .all()
        .map(({ marker }) => marker),
    addRunMarker: (marker: string): void => runStatement('INSERT INTO goal_check_runs VALUES (?)', marker),
    removeRunMarker: (marker: string): void => runStatement('DELETE FROM goal_check_runs WHERE marker = ?', marker),

    findDefaultCommand: (project: string): string | undefined =>
      db.prepare<{ command: string }>('SELECT command FROM goal_check_defaults WHERE project = ?').get(project)
        ?.command,
    saveDefaultCommand: (project: string, command: string): void =>
      runStatement('REPLACE INTO goal_check_defaults VALUES (?, ?)', project, command),
  }
}
