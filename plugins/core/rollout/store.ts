import type { Db, Report } from '../../contracts/index.ts'

const migrations = [
  `CREATE TABLE rollout_reports (
    chatId TEXT NOT NULL,
    number INTEGER NOT NULL,
    at INTEGER NOT NULL,
    status TEXT NOT NULL,
    progress TEXT NOT NULL,
    nextSteps TEXT NOT NULL,
    PRIMARY KEY (chatId, number)
  ) STRICT;

  CREATE TABLE rollout_work (chatId TEXT PRIMARY KEY, callsSinceReport INTEGER NOT NULL) STRICT, WITHOUT ROWID`,
]

const SELECT_REPORTS = 'SELECT number, at, status, progress, nextSteps FROM rollout_reports WHERE chatId = ?'

export type RolloutStore = ReturnType<typeof openStore>

export function openStore(db: Db) {
  db.migrate('rollout', migrations)
  db.declareScopedTables('chatId', ['rollout_reports', 'rollout_work'])
  const insertReport = db.prepare(
    'INSERT INTO rollout_reports VALUES (:chatId, :number, :at, :status, :progress, :nextSteps)',
  )
  const selectNewestFirst = db.prepare<Report>(`${SELECT_REPORTS} AND number < ? ORDER BY number DESC LIMIT ?`)
  const selectOldestFirst = db.prepare<Report>(`${SELECT_REPORTS} AND number > ? ORDER BY number LIMIT 100`)
  const incrementCallCount = db.prepare<{ callCount: number }>(`
    INSERT INTO rollout_work VALUES (?, 1)
    ON CONFLICT DO UPDATE SET callsSinceReport = callsSinceReport + 1 RETURNING callsSinceReport AS callCount`)
  const deleteCallCount = db.prepare('DELETE FROM rollout_work WHERE chatId = ?')
  const deleteReports = db.prepare('DELETE FROM rollout_reports WHERE chatId = ?')
  const getLatestReport = (chatId: string): Report | undefined => selectNewestFirst.get(chatId, Infinity, 1)

  return {
    getLatestReport,
    add(chatId: string, content: Omit<Report, 'number'>): number {
      const reportNumber = (getLatestReport(chatId)?.number ?? 0) + 1
      insertReport.run({ chatId, number: reportNumber, ...content })
      deleteCallCount.run(chatId)
      return reportNumber
    },
    listBefore: (chatId: string, reportNumber: number, limit: number): Report[] =>
      selectNewestFirst.all(chatId, reportNumber, limit),
    listAfter: (chatId: string, reportNumber: number): Report[] => selectOldestFirst.all(chatId, reportNumber),
    /** Returns the number of work calls since the last report. */
    incrementWorkCallCount: (chatId: string): number => incrementCallCount.get(chatId)!.callCount,
    remove(chatId: string): void {
      deleteCallCount.run(chatId)
      deleteReports.run(chatId)
    },
  }
}
