import type { Db, ReviewResult } from '../../contracts/index.ts'

const migrations = [
  `-- The latest review of each chat's goal.
  CREATE TABLE goal_reviews (
    chatId TEXT PRIMARY KEY,
    goalId INTEGER NOT NULL,
    roundCount INTEGER NOT NULL,
    result TEXT NOT NULL
  ) STRICT`,
]

export interface ReviewRecord {
  /** The rounds used since the goal was created, or since the owner resumed it with none left. */
  roundCount: number
  result: ReviewResult
}

export function openStore(db: Db) {
  db.migrate('goal-review', migrations)
  db.declareScopedTables('chatId', ['goal_reviews'])

  return {
    findRecord(chatId: string, goalId: number): ReviewRecord | undefined {
      const row = db
        .prepare<{ roundCount: number; result: string }>(
          'SELECT roundCount, result FROM goal_reviews WHERE chatId = ? AND goalId = ?',
        )
        .get(chatId, goalId)
      return row && { ...row, result: JSON.parse(row.result) }
    },
    saveResult: (chatId: string, goalId: number, result: ReviewResult): void =>
      void db
        .prepare('REPLACE INTO goal_reviews VALUES (?, ?, ?, ?)')
        .run(chatId, goalId, result.round, JSON.stringify(result)),
    /** Resets the count of a chat that has used `maxRounds`. */
    renewRounds: (chatId: string, maxRounds: number): void =>
      void db
        .prepare('UPDATE goal_reviews SET roundCount = 0 WHERE chatId = ? AND roundCount >= ?')
        .run(chatId, maxRounds),
  }
}
