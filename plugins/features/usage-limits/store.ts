import type { ActiveLimit, Db } from '../../contracts/index.ts'
import type { LimitState } from './rules.ts'

// One row for each agent. It outlasts `until`, so that a repeated report is recognized.
const migrations = [
  `CREATE TABLE limited_agents (
    agent TEXT PRIMARY KEY,
    until INTEGER NOT NULL,
    repeatCount INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID`,
]

export function openStore(db: Db) {
  db.migrate('usage-limits', migrations)
  const selectLimit = db.prepare<LimitState>('SELECT until, repeatCount FROM limited_agents WHERE agent = ?', {
    isCached: true,
  })
  const selectActive = db.prepare<ActiveLimit>('SELECT agent, until FROM limited_agents WHERE until > ? ORDER BY agent')
  const replaceLimit = db.prepare('REPLACE INTO limited_agents VALUES (:agent, :until, :repeatCount)')
  const deleteLimit = db.prepare('DELETE FROM limited_agents WHERE agent = ?')

  return {
    findLimit: (agent: string): LimitState | undefined => selectLimit.get(agent),
    listActiveLimits: (now: number): ActiveLimit[] => selectActive.all(now),
    saveLimit: (agent: string, limit: LimitState): void => void replaceLimit.run({ agent, ...limit }),
    removeLimit: (agent: string): void => void deleteLimit.run(agent),
  }
}
