// The service leaves its database in WAL mode. A backup of any version, or a database salvaged from a dump, is not.
// A raw copy is, but it has another inode, or else it overwrote the original, which generation.ts detects.
import { randomUUID } from 'node:crypto'
import { fstatSync } from 'node:fs'
import type { Database } from 'better-sqlite3'
import type { Db } from '../../contracts/index.ts'
import { translateSqliteError } from './errors.ts'

// Not a migration, because it must precede the switch to WAL mode.
const CREATE_TABLE = 'CREATE TABLE IF NOT EXISTS storage_restores (id TEXT NOT NULL) STRICT'

export function recordRestore(sqlite: Database): void {
  sqlite.exec(CREATE_TABLE).prepare('INSERT INTO storage_restores VALUES (?)').run(randomUUID())
}

/** Switches to WAL mode and creates the log file. If the database is a restored copy, records that first. */
export function enableWal(sqlite: Database): void {
  try {
    const isWal = sqlite.pragma('journal_mode', { simple: true }) === 'wal'
    const hasTables = (): boolean => sqlite.prepare('SELECT 1 FROM sqlite_schema').get() !== undefined
    if (!isWal && hasTables()) recordRestore(sqlite)
    sqlite.pragma('journal_mode = WAL')
    sqlite.exec(CREATE_TABLE)
  } catch (error) {
    throw translateSqliteError(error, sqlite.name)
  }
}

/** Records a restore if the database was last opened as another file, whose service may have continued since the copy. */
export function recordRestoreIfCopied(sqlite: Database, descriptor: number): void {
  const inode = String(fstatSync(descriptor, { bigint: true }).ino)
  const previousInode = sqlite.prepare<[], string | null>('SELECT inode FROM storage_generation').pluck().get()
  if (inode === previousInode) return
  sqlite.transaction(() => {
    if (previousInode !== null) recordRestore(sqlite)
    sqlite.prepare('UPDATE storage_generation SET inode = ?').run(inode)
  })()
}

export function createAfterRestore(prepare: Db['prepare'], once: Db['once']): Db['afterRestore'] {
  const latestRestore = prepare<{ id: string }>('SELECT id FROM storage_restores ORDER BY rowid DESC LIMIT 1').get()
  return (plugin, work) => {
    if (latestRestore) once({ scope: 'storage.restore', action: plugin, id: latestRestore.id, input: null }, work)
  }
}
