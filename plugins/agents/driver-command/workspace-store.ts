import type { Db } from '../../contracts/index.ts'

const migrations = [
  `CREATE TABLE workspaces (
    chatId TEXT PRIMARY KEY,
    directory TEXT NOT NULL,
    isDeleting INTEGER NOT NULL DEFAULT 0
  ) STRICT, WITHOUT ROWID;
  -- Has its row until every workspace of version 0.1.0 has left the data directory.
  CREATE TABLE workspace_upgrade (isPending INTEGER NOT NULL) STRICT;
  INSERT INTO workspace_upgrade VALUES (1)`,
]

/** The directory is stored, not derived, so that a chat keeps it when the data directory moves. */
export function openWorkspaceStore(db: Db) {
  db.migrate('workspaces', migrations)
  const selectDirectory = db.prepare<{ directory: string }>('SELECT directory FROM workspaces WHERE chatId = ?')
  const selectDeleting = db.prepare<{ chatId: string }>('SELECT chatId FROM workspaces WHERE isDeleting')
  const upsertDirectory = db.prepare('REPLACE INTO workspaces (chatId, directory) VALUES (?, ?)')
  const markDeleting = db.prepare('UPDATE workspaces SET isDeleting = 1 WHERE chatId = ?')
  const deleteWorkspace = db.prepare('DELETE FROM workspaces WHERE chatId = ?')
  const selectUpgrade = db.prepare<object>('SELECT * FROM workspace_upgrade')
  const deleteUpgrade = db.prepare('DELETE FROM workspace_upgrade')

  return {
    getDirectory: (chatId: string): string | undefined => selectDirectory.get(chatId)?.directory,
    setDirectory: (chatId: string, directory: string): void => void upsertDirectory.run(chatId, directory),
    markDeleting: (chatId: string): void => void markDeleting.run(chatId),
    listDeletingChatIds: (): string[] => selectDeleting.all().map(({ chatId }) => chatId),
    remove: (chatId: string): void => void deleteWorkspace.run(chatId),
    isUpgradePending: (): boolean => !!selectUpgrade.get(),
    completeUpgrade: (): void => void deleteUpgrade.run(),
  }
}
