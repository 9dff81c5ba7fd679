import type { Db, WakeRecord } from '../../contracts/index.ts'
import type { SchedulerState } from './rules/state.ts'

const migrations = [
  `CREATE TABLE automation_courses (chatId TEXT PRIMARY KEY, course TEXT NOT NULL) STRICT, WITHOUT ROWID;

  CREATE TABLE automation_wakes (
    chatId TEXT NOT NULL,
    number INTEGER NOT NULL,
    wake TEXT NOT NULL, -- JSON
    PRIMARY KEY (chatId, number)
  ) STRICT, WITHOUT ROWID`,
]

export type Store = ReturnType<typeof openStore>

export function openStore(db: Db) {
  db.migrate('automation', migrations)
  const selectState = db.prepare<{ state: string }>('SELECT course AS state FROM automation_courses WHERE chatId = ?', {
    isCached: true,
  })
  const selectChatsWithAttempt = db.prepare<{ chatId: string }>(
    "SELECT chatId FROM automation_courses WHERE course -> 'attempt' NOTNULL",
  )
  const replaceState = db.prepare('REPLACE INTO automation_courses VALUES (?, ?)')
  const selectWakes = db.prepare<{ wake: string }>(
    'SELECT wake FROM automation_wakes WHERE chatId = ? AND number < ? ORDER BY number DESC LIMIT ?',
  )
  const replaceWake = db.prepare('REPLACE INTO automation_wakes VALUES (?, ?, ?)')
  const deleteStatements = ['courses', 'wakes'].map((table) =>
    db.prepare(`DELETE FROM automation_${table} WHERE chatId = ?`),
  )

  const listWakes = (chatId: string, before: number, limit: number): WakeRecord[] =>
    selectWakes.all(chatId, before, limit).map(({ wake }) => JSON.parse(wake))
  function addWake(chatId: string, wake: WakeRecord): WakeRecord {
    replaceWake.run(chatId, wake.number, JSON.stringify(wake))
    return wake
  }

  return {
    getState: (chatId: string): SchedulerState | undefined =>
      JSON.parse(selectState.get(chatId)?.state ?? 'null') ?? undefined,
    saveState: (chatId: string, state: SchedulerState): void => void replaceState.run(chatId, JSON.stringify(state)),
    listChatsWithAttempt: (): string[] => selectChatsWithAttempt.all().map(({ chatId }) => chatId),
    listWakes,
    getLatestWake: (chatId: string): WakeRecord | undefined => listWakes(chatId, Infinity, 1)[0],
    addWake,
    updateWake: (chatId: string, wakeNumber: number, changes: Partial<WakeRecord>): WakeRecord =>
      addWake(chatId, { ...listWakes(chatId, wakeNumber + 1, 1)[0]!, ...changes }),
    remove: (chatId: string): void => deleteStatements.forEach((statement) => statement.run(chatId)),
  }
}
