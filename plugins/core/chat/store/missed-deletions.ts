import type { Db } from '../../../contracts/index.ts'

export type MissedDeletionStore = ReturnType<typeof createMissedDeletionStore>

export interface MissedDeletion {
  plugin: string
  chatId: string
  deleteWorkspace: number
}

/** The `ChatDeleted` calls that are owed to plugins which were not running. */
export function createMissedDeletionStore(db: Db) {
  const insertPlugins = db.prepare('INSERT OR IGNORE INTO chat_known_plugins SELECT value FROM json_each(?)')
  const insertDeletions = db.prepare(`
    INSERT OR IGNORE INTO chat_missed_deletions SELECT name, ?, ? FROM chat_known_plugins
    WHERE name NOT IN (SELECT value FROM json_each(?))`)
  const selectDeletions = db.prepare<MissedDeletion>(
    'SELECT * FROM chat_missed_deletions WHERE plugin IN (SELECT value FROM json_each(?)) ORDER BY rowid',
  )
  const deleteDeletion = db.prepare('DELETE FROM chat_missed_deletions WHERE plugin = ? AND chatId = ?')

  return {
    /** Records plugins that may hold data, so that they are still known after their removal from the config. */
    addKnownPlugins: (plugins: string[]): void => void insertPlugins.run(JSON.stringify(plugins)),
    /** Records the deletion for each known plugin that is not in `runningPlugins`. */
    add: (chatId: string, deleteWorkspace: boolean, runningPlugins: string[]): void =>
      void insertDeletions.run(chatId, Number(deleteWorkspace), JSON.stringify(runningPlugins)),
    list: (plugins: string[]): MissedDeletion[] => selectDeletions.all(JSON.stringify(plugins)),
    remove: ({ plugin, chatId }: MissedDeletion): void => void deleteDeletion.run(plugin, chatId),
  }
}
