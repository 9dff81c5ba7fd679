// Before 3.55, SQLite left a copy of a row in a page's unallocated region when a B-tree rebalance moved it, even with
// `secure_delete`. Deleting the row later does not reach that copy, so a file from such a version needs one VACUUM.
import { readSync } from 'node:fs'
import type { Database } from 'better-sqlite3'
import { assertSpaceForRewrite } from './free-space.ts'

/** The header field with the version number of the SQLite library that last wrote the file. */
const LIBRARY_VERSION_OFFSET = 96
const MIN_LIBRARY_VERSION = 3_055_000

/** True for a database that an older `sqlite3` shell salvaged, for instance. Call it before the first write. */
export function isWrittenByOlderSqlite(descriptor: number): boolean {
  const field = Buffer.alloc(4)
  return readSync(descriptor, field, 0, 4, LIBRARY_VERSION_OFFSET) === 4 && field.readUInt32BE() < MIN_LIBRARY_VERSION
}

/** Rewrites the whole file. Throws if the disk has no space for the copy. */
export function vacuumDatabase(sqlite: Database): void {
  assertSpaceForRewrite(sqlite.name)
  // The temporary copy is as large as the database.
  sqlite.pragma('temp_store = FILE')
  try {
    sqlite.exec('VACUUM')
  } finally {
    sqlite.pragma('temp_store = MEMORY')
  }
}
