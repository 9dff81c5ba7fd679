// The cumulative cost that each conversation last reported. An agent continues that total after a resume.
import type { Logger } from '../../../kernel/index.ts'
import type { Db } from '../../contracts/index.ts'

const MAX_STORED_COSTS = 10_000

export const migrations = [
  `CREATE TABLE acp_costs (agent TEXT NOT NULL, session_id TEXT NOT NULL, cost_usd REAL NOT NULL,
    UNIQUE (agent, session_id)) STRICT`,
]

export interface CostStore {
  getCost(agent: string, sessionId: string): number | undefined
  saveCost(agent: string, sessionId: string, costUsd: number): void
}

export function createCostStore(db: Db, log: Logger): CostStore {
  const selectCost = db.prepare<{ cost_usd: number }>(
    'SELECT cost_usd FROM acp_costs WHERE agent = ? AND session_id = ?',
  )
  const upsertCost = db.prepare('REPLACE INTO acp_costs VALUES (?, ?, ?)')
  const deleteOldest = db.prepare(
    'DELETE FROM acp_costs WHERE rowid <= (SELECT rowid FROM acp_costs ORDER BY rowid DESC LIMIT 1 OFFSET ?)',
  )
  return {
    getCost: (agent, sessionId) => selectCost.get(agent, sessionId)?.cost_usd,
    saveCost(agent, sessionId, costUsd) {
      db.write(() => {
        upsertCost.run(agent, sessionId, costUsd)
        deleteOldest.run(MAX_STORED_COSTS)
      }).catch((err: unknown) => log.warn({ err, agent }, "a conversation's cost was not saved"))
    },
  }
}
