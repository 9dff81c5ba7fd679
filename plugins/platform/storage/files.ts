import { accessSync, chmodSync, closeSync, constants, existsSync, mkdirSync, openSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type SqliteConstructor from 'better-sqlite3'
import type { Database } from 'better-sqlite3'
import { BackchannelError, getErrorMessage } from '../../../kernel/index.ts'
import { ALREADY_RUNNING_MESSAGE } from '../../contracts/index.ts'
import { createCorruptionError, DISK_HINT, isCorruptionError } from './errors.ts'
import { removeStaleLog } from './overwrite.ts'

type Sqlite = typeof SqliteConstructor

export const DATABASE_FILE_NAME = 'backchannel.db'
export const BUSY_TIMEOUT_MS = 2000
export const STICKY_BIT = 0o1000

function openSqliteFile(
  Sqlite: Sqlite,
  home: string,
  fileName: string,
  setupSql: string,
  busyTimeoutMs: number,
): Database {
  const file = join(home, fileName)
  let sqlite: Database | undefined
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 })
    // Keep the mode of a shared directory, such as /tmp.
    if (!(statSync(home).mode & STICKY_BIT)) chmodSync(home, 0o700)
    // SQLite would create the file world-readable, and its journal inherits the mode.
    if (!existsSync(file)) closeSync(openSync(file, 'a', 0o600))
    // SQLite would silently open an unwritable file read-only, and then fail each write.
    accessSync(file, constants.W_OK)
    sqlite = new Sqlite(file, { timeout: busyTimeoutMs })
    return sqlite.exec(setupSql)
  } catch (error) {
    sqlite?.close()
    if (error instanceof Sqlite.SqliteError && error.code === 'SQLITE_BUSY') {
      const hint = 'Open it with `backchannel chat`, or give this instance another BACKCHANNEL_HOME.'
      throw new BackchannelError('conflict', 'already_running', `${ALREADY_RUNNING_MESSAGE} on ${home}. ${hint}`)
    }
    if (isCorruptionError(error) && fileName === DATABASE_FILE_NAME)
      throw createCorruptionError(file, getErrorMessage(error))
    const hint = isCorruptionError(error) ? 'It contains no data, so delete it.' : DISK_HINT
    throw new BackchannelError(
      'unavailable',
      'storage_unavailable',
      `Cannot open ${file}: ${getErrorMessage(error)}. ${hint}`,
    )
  }
}

/** Holds a file lock until the returned function is called. The system frees it after a crash, unlike a pid file. */
export function lockDataDirectory(Sqlite: Sqlite, home: string): () => void {
  const lock = openSqliteFile(Sqlite, home, 'service.lock', 'PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE', 0)
  return () => lock.close()
}

/** SQLite would treat a truncated or missing file as a new database, and delete the WAL with the latest commits. */
export function isDatabaseTruncated(home: string): boolean {
  const getFileSize = (fileName: string): number | undefined =>
    existsSync(join(home, fileName)) ? statSync(join(home, fileName)).size : undefined
  const size = getFileSize(DATABASE_FILE_NAME)
  return !size && (!!getFileSize(`${DATABASE_FILE_NAME}-wal`) || (size === 0 && existsSync(join(home, 'chats'))))
}

/** The journal mode is left as it is: see `enableWal`. */
export function openDatabase(Sqlite: Sqlite, home: string): Database {
  if (isDatabaseTruncated(home)) throw createCorruptionError(join(home, DATABASE_FILE_NAME), 'it is empty or missing')
  removeStaleLog(join(home, DATABASE_FILE_NAME))
  const pragmas = `
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON; -- On macOS, fsync alone leaves the data in the drive's cache.
    PRAGMA checkpoint_fullfsync = ON;
    PRAGMA secure_delete = ON;
    PRAGMA cache_size = -4000; -- KiB. The system caches the file too.
    PRAGMA foreign_keys = ON;
    PRAGMA temp_store = MEMORY;`
  return openSqliteFile(Sqlite, home, DATABASE_FILE_NAME, pragmas, BUSY_TIMEOUT_MS)
}
