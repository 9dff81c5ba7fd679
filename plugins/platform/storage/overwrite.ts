// A backup that is copied over the database leaves the previous write-ahead log beside it. SQLite would apply that log
// to the restored file, which corrupts it or undoes the restore.
import {
  closeSync,
  copyFileSync,
  existsSync,
  fsyncSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs'

/** The header's "file format write version", which is 2 in WAL mode and 1 in a backup. */
const WRITE_VERSION_OFFSET = 18
const BACKUP_WRITE_VERSION = 1
export const WAL_WRITE_VERSION = 2

/** Returns 0 for a file that is too short to have a header. */
export function readWriteVersion(descriptor: number): number {
  const headerByte = Buffer.alloc(1)
  readSync(descriptor, headerByte, 0, 1, WRITE_VERSION_OFFSET)
  return headerByte[0]!
}

/** Call it before SQLite opens `file`. */
export function removeStaleLog(file: string): void {
  if (!existsSync(file) || !existsSync(`${file}-wal`)) return
  const descriptor = openSync(file, 'r')
  try {
    if (readWriteVersion(descriptor) !== BACKUP_WRITE_VERSION) return
  } finally {
    closeSync(descriptor)
  }
  for (const suffix of ['-wal', '-shm']) rmSync(file + suffix, { force: true })
}

/**
 * Call it before SQLite closes `file`, on which `descriptor` is open. If a backup has been copied over it, this gives
 * the path a new inode, so that the closing checkpoint cannot reach the restored data.
 */
export function detachIfOverwritten(file: string, descriptor: number): void {
  if (readWriteVersion(descriptor) !== BACKUP_WRITE_VERSION || !statSync(file, { throwIfNoEntry: false })) return
  copyFileSync(file, `${file}.restored`)
  const copyDescriptor = openSync(`${file}.restored`, 'r+')
  fsyncSync(copyDescriptor)
  closeSync(copyDescriptor)
  renameSync(`${file}.restored`, file)
}
