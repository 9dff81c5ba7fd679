import { mkdirSync, renameSync, rmdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import Sqlite from 'better-sqlite3'

/** Makes the next start look for workspaces of version 0.1.0, as the first start after an upgrade does. */
export function markUpgradePending(dataDirectory) {
  const db = new Sqlite(join(dataDirectory, 'backchannel.db'))
  db.exec('DELETE FROM workspaces; INSERT INTO workspace_upgrade VALUES (1)')
  db.close()
}

/** Puts the only workspace of a stopped service where version 0.1.0 had it, and returns that path. */
export function downgradeWorkspace(dataDirectory, chatId) {
  const directory = join(`${dataDirectory}-workspaces`, chatId)
  const legacyDirectory = join(dataDirectory, 'chats', chatId, 'workspace')
  mkdirSync(dirname(legacyDirectory), { recursive: true })
  renameSync(directory, legacyDirectory)
  rmdirSync(dirname(directory))
  markUpgradePending(dataDirectory)
  return legacyDirectory
}
