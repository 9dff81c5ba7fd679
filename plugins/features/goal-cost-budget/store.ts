import type { Db } from '../../contracts/index.ts'

// `goalId` is the latest goal that the cost was checked against. The cost carries over to a goal that the agent sets.
const migrations = [
  'CREATE TABLE goal_used_costs (chatId TEXT PRIMARY KEY, goalId INTEGER NOT NULL, costUsd REAL NOT NULL) STRICT, WITHOUT ROWID',
]

export interface UsedCost {
  goalId: number
  costUsd: number
}

export function openStore(db: Db) {
  db.migrate('goal-cost-budget', migrations)
  db.declareScopedTables('chatId', ['goal_used_costs'])
  const selectCost = db.prepare<UsedCost>('SELECT goalId, costUsd FROM goal_used_costs WHERE chatId = ?')
  const replaceCost = db.prepare('REPLACE INTO goal_used_costs VALUES (:chatId, :goalId, :costUsd)')
  const deleteCost = db.prepare('DELETE FROM goal_used_costs WHERE chatId = ?')

  return {
    findCost: (chatId: string): UsedCost | undefined => selectCost.get(chatId),
    saveCost: (chatId: string, cost: UsedCost): void => void replaceCost.run({ chatId, ...cost }),
    resetCost: (chatId: string): void => void deleteCost.run(chatId),
  }
}
