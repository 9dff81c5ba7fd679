import { statfsSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import type { Database } from 'better-sqlite3'
import { BackchannelError } from '../../../kernel/index.ts'

const MIB = 1024 * 1024
/** VACUUM writes a temporary copy, and then every page to the write-ahead log. */
const REWRITE_SIZE_FACTOR = 2
const RESERVE_BYTES = 4 * MIB

/** Throws, naming both amounts, unless the disk has space to rewrite the database `file`. */
export function assertSpaceForRewrite(file: string): void {
  const requiredBytes = statSync(file).size * REWRITE_SIZE_FACTOR + RESERVE_BYTES
  const { bavail, bsize } = statfsSync(dirname(file))
  const freeBytes = bavail * bsize
  if (freeBytes >= requiredBytes) return
  const amounts = `${Math.ceil(requiredBytes / MIB)} MiB of free disk space, and there are ${Math.floor(freeBytes / MIB)} MiB`
  const message = `Upgrading ${file} needs ${amounts}. Free some space, and start Backchannel again.`
  throw new BackchannelError('unavailable', 'storage_unavailable', message)
}

/** Throws, before any change, for a 0.1.0 database whose one-time VACUUM would fill the disk. */
export function assertSpaceForUpgrade(sqlite: Database): void {
  const hasTable = (name: string): boolean =>
    sqlite.prepare('SELECT 1 FROM sqlite_schema WHERE name = ?').get(name) !== undefined
  if (hasTable('storage_writes') && !hasTable('storage_erasures')) assertSpaceForRewrite(sqlite.name)
}
