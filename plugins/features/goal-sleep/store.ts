import type { Db, Sleep } from '../../contracts/index.ts'

const migrations = [
  'CREATE TABLE goal_sleeps (chatId TEXT PRIMARY KEY, until INTEGER NOT NULL, reason TEXT NOT NULL) STRICT, WITHOUT ROWID',
]

export function openStore(db: Db) {
  db.migrate('goal-sleep', migrations)
  db.declareScopedTables('chatId', ['goal_sleeps'])
  const selectSleep = db.prepare<Sleep>('SELECT until, reason FROM goal_sleeps WHERE chatId = ?')
  const selectChatIds = db.prepare<{ chatId: string }>('SELECT chatId FROM goal_sleeps')
  const replaceSleep = db.prepare('REPLACE INTO goal_sleeps VALUES (:chatId, :until, :reason)')
  const deleteSleep = db.prepare('DELETE FROM goal_sleeps WHERE chatId = ?')

  return {
    findSleep: (chatId: string): Sleep | undefined => selectSleep.get(chatId),
    listChatIds: (): string[] => selectChatIds.all().map(({ chatId }) => chatId),
    saveSleep: (chatId: string, sleep: Sleep): void => void replaceSleep.run({ chatId, ...sleep }),
    removeSleep: (chatId: string): void => void deleteSleep.run(chatId),
  }
}
