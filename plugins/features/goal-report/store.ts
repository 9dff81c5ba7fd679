import type { Db, GoalReport, UsageTotals } from '../../contracts/index.ts'

const migrations = [
  `CREATE TABLE goal_baselines (chatId TEXT PRIMARY KEY, baseline TEXT NOT NULL) STRICT;

  CREATE TABLE goal_reports (
    chatId TEXT NOT NULL,
    revision INTEGER NOT NULL,
    report TEXT NOT NULL,
    PRIMARY KEY (chatId, revision)
  ) STRICT`,
]

/** The state of a chat at the start of a goal. */
export interface Baseline {
  goalId: number
  at: number
  /** The goal has been active. */
  hasStarted: boolean
  usage?: UsageTotals
  snapshotId?: string
}

export function openStore(db: Db) {
  db.migrate('goal-report', migrations)
  db.declareScopedTables('chatId', ['goal_baselines', 'goal_reports'])

  function selectJson<Value>(sql: string, ...parameters: unknown[]): Value | undefined {
    const row = db.prepare<{ json: string }>(sql).get(...parameters)
    return row && JSON.parse(row.json)
  }

  return {
    findBaseline: (chatId: string) =>
      selectJson<Baseline>('SELECT baseline AS json FROM goal_baselines WHERE chatId = ?', chatId),
    saveBaseline: (chatId: string, baseline: Baseline): void =>
      void db.prepare('REPLACE INTO goal_baselines VALUES (?, ?)').run(chatId, JSON.stringify(baseline)),
    findReport: (chatId: string, revision: number) =>
      selectJson<GoalReport>(
        'SELECT report AS json FROM goal_reports WHERE chatId = ? AND revision = ?',
        chatId,
        revision,
      ),
    saveReport: (chatId: string, report: GoalReport): void =>
      void db
        .prepare('REPLACE INTO goal_reports VALUES (?, ?, ?)')
        .run(chatId, report.goal.revision, JSON.stringify(report)),
  }
}
