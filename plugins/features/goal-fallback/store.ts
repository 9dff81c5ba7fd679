import type { AgentChoice, Db } from '../../contracts/index.ts'

const migrations = [
  'CREATE TABLE goal_fallbacks (chatId TEXT PRIMARY KEY, takeover TEXT NOT NULL) STRICT, WITHOUT ROWID',
]

/** A fallback agent has the chat. Stored as JSON. */
export interface Takeover {
  fallbackAgent: string
  /** The id of the fallback agent's pairing. */
  linkId: string
  original: AgentChoice
  goalId: number
  /** False if the original agent's limit had no reset time, so that nothing shows when it is usable again. */
  hasResetTime: boolean
}

export function openStore(db: Db) {
  db.migrate('goal-fallback', migrations)
  db.declareScopedTables('chatId', ['goal_fallbacks'])
  const selectTakeover = db.prepare<{ takeover: string }>('SELECT takeover FROM goal_fallbacks WHERE chatId = ?')
  const replaceTakeover = db.prepare('REPLACE INTO goal_fallbacks VALUES (?, ?)')
  const deleteTakeover = db.prepare('DELETE FROM goal_fallbacks WHERE chatId = ?')

  return {
    findTakeover: (chatId: string): Takeover | undefined =>
      JSON.parse(selectTakeover.get(chatId)?.takeover ?? 'null') ?? undefined,
    saveTakeover: (chatId: string, takeover: Takeover): void =>
      void replaceTakeover.run(chatId, JSON.stringify(takeover)),
    removeTakeover: (chatId: string): void => void deleteTakeover.run(chatId),
  }
}

export type TakeoverStore = ReturnType<typeof openStore>
