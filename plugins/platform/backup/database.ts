import { closeSync, fdatasyncSync, openSync, statSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { setTimeout } from 'node:timers/promises'
import Sqlite, { type Database } from 'better-sqlite3'
import { copyFile } from './files.ts'

/** 1 MiB. Syncing after each step bounds the dirty pages that the service's own fsync calls must wait for. */
const PAGES_PER_STEP = 256
const ERASURE_TIMEOUT_MS = 120_000
/** A deletion that commits nothing for this long is not running, as when the service is down. */
const ERASURE_IDLE_TIMEOUT_MS = 1500
const POLL_INTERVAL_MS = 50

const CORRUPTION_MESSAGE = 'the database is damaged, so keep your earlier backups and run `backchannel doctor`'

export interface DatabaseCopy {
  /** The `--config` option that the service last started with, if any. */
  configFile: string | undefined
  /** The copy holds rows of a deleted chat that the service had not finished removing. */
  hasUnfinishedDeletion: boolean
}

const hasErrorCode = (error: unknown, pattern: RegExp): boolean =>
  error instanceof Sqlite.SqliteError && pattern.test(error.code)

/** Returns `undefined` if the table does not exist, as in a database of an earlier version. */
function selectColumn(sqlite: Database, table: string, column: string): string[] | undefined {
  if (!sqlite.prepare('SELECT 1 FROM sqlite_schema WHERE name = ?').get(table)) return undefined
  return sqlite.prepare<[], string>(`SELECT ${column} FROM ${table}`).pluck().all()
}

/** Ignores the `storage.` keys: they refer to bytes outside any row, which VACUUM removes from the copy. */
function hasUnfinishedDeletion(sqlite: Database): boolean {
  return selectColumn(sqlite, 'storage_erasures', 'key')?.some((key) => !key.startsWith('storage.')) ?? false
}

async function waitForDeletions(source: Database): Promise<void> {
  const startedAt = performance.now()
  let changedAt = startedAt
  let dataVersion = source.pragma('data_version', { simple: true })
  while (hasUnfinishedDeletion(source)) {
    const now = performance.now()
    if (now - startedAt > ERASURE_TIMEOUT_MS || now - changedAt > ERASURE_IDLE_TIMEOUT_MS) return
    await setTimeout(POLL_INTERVAL_MS)
    const previousVersion = dataVersion
    dataVersion = source.pragma('data_version', { simple: true })
    if (dataVersion !== previousVersion) changedAt = performance.now()
  }
}

async function copyThroughSqlite(sourcePath: string, destinationPath: string): Promise<void> {
  const descriptor = openSync(destinationPath, 'wx', 0o600)
  let source: Database | undefined
  try {
    source = new Sqlite(sourcePath, { readonly: true })
    await waitForDeletions(source)
    // Without a read transaction, each commit by the service would restart the backup.
    source.exec('BEGIN')
    if (!source.prepare('SELECT 1 FROM sqlite_schema').get()) throw new Error(CORRUPTION_MESSAGE)
    await source.backup(destinationPath, {
      progress() {
        fdatasyncSync(descriptor)
        return PAGES_PER_STEP
      },
    })
  } finally {
    source?.close()
    closeSync(descriptor)
  }
}

/** Copies the database file and its write-ahead log. That is consistent only if neither changes meanwhile. */
async function copyRawFiles(sourcePath: string, destinationPath: string): Promise<void> {
  const suffixes = ['', '-wal']
  const getFingerprint = (): string =>
    suffixes
      .map((suffix) => statSync(sourcePath + suffix, { bigint: true, throwIfNoEntry: false }))
      .map((stats) => `${stats?.size}:${stats?.mtimeNs}`)
      .join()
  const initialFingerprint = getFingerprint()
  await rm(destinationPath, { force: true })
  for (const suffix of suffixes) await copyFile(sourcePath + suffix, destinationPath + suffix)
  if (getFingerprint() !== initialFingerprint)
    throw new Error('the database changed while it was copied; run the backup again')
}

/** Rewrites the copy without the bytes of deleted rows, and without their words in full-text indexes. */
function removeDeletedBytes(copy: Database): void {
  const selectIndexes = copy.prepare<[], string>(
    "SELECT name FROM sqlite_schema WHERE sql LIKE 'CREATE VIRTUAL TABLE % USING fts5(%'",
  )
  for (const name of selectIndexes.pluck().all()) {
    const identifier = `"${name.replaceAll('"', '""')}"`
    copy.exec(`INSERT INTO ${identifier} (${identifier}) VALUES ('optimize')`)
  }
  copy.exec('VACUUM')
}

function finishCopy(file: string): DatabaseCopy {
  const copy = new Sqlite(file)
  try {
    copy.pragma('fullfsync = ON')
    // Otherwise the rewrite leaves spare copies of rows, which a deletion after a restore would not reach.
    copy.pragma('secure_delete = ON')
    // Produces a single file without a WAL. The service detects a restored backup by this journal mode.
    copy.pragma('journal_mode = DELETE')
    if (copy.pragma('quick_check(1)', { simple: true }) !== 'ok') throw new Error(CORRUPTION_MESSAGE)
    const isErased = selectColumn(copy, 'storage_erasures', 'key')?.length === 0
    if (!isErased) removeDeletedBytes(copy)
    return {
      configFile: selectColumn(copy, 'backup_config', 'file')?.[0],
      hasUnfinishedDeletion: hasUnfinishedDeletion(copy),
    }
  } finally {
    copy.close()
  }
}

/** Copies a consistent snapshot that includes every commit made before it. */
export async function copyDatabase(sourcePath: string, destinationPath: string): Promise<DatabaseCopy> {
  try {
    await copyThroughSqlite(sourcePath, destinationPath).catch((error: unknown) => {
      // With the service stopped, even a reader must create the -wal and -shm files, which fails on a full or read-only
      // disk.
      if (!hasErrorCode(error, /^SQLITE_(CANTOPEN|READONLY|IOERR|FULL)/)) throw error
      return copyRawFiles(sourcePath, destinationPath)
    })
    return finishCopy(destinationPath)
  } catch (error) {
    throw hasErrorCode(error, /CORRUPT|NOTADB/) ? new Error(CORRUPTION_MESSAGE) : error
  }
}
