// Translates SQLite's I/O and corruption errors into `BackchannelError`s with a recovery hint.
import { BackchannelError, getErrorMessage } from '../../../kernel/index.ts'

export const DISK_HINT =
  "Check that the disk of Backchannel's data directory has free space and that the directory is writable."
export const CORRUPTION_HINT =
  'Stop Backchannel, rename its data directory and restore a backup to that path. With no backup, see "A damaged database" in docs/operations.md.'

const getErrorCode = (error: unknown): string => (error instanceof Error && 'code' in error ? String(error.code) : '')

export const isCorruptionError = (error: unknown): boolean => /^SQLITE_(CORRUPT|NOTADB)/.test(getErrorCode(error))

export const createCorruptionError = (file: string, cause: string): BackchannelError =>
  new BackchannelError(
    'unavailable',
    'database_damaged',
    `${file}: ${cause}. The database is damaged. ${CORRUPTION_HINT}`,
  )

export const createWriteError = (cause: string): BackchannelError =>
  new BackchannelError(
    'unavailable',
    'storage_unavailable',
    `Nothing was saved: ${cause}. ${DISK_HINT} Then try again.`,
  )

/** Returns `error` unchanged unless it is an I/O or corruption error. */
export function translateSqliteError(error: unknown, file: string): unknown {
  if (isCorruptionError(error)) return createCorruptionError(file, getErrorMessage(error))
  return /^SQLITE_(FULL|IOERR|READONLY|CANTOPEN|BUSY)/.test(getErrorCode(error))
    ? createWriteError(getErrorMessage(error))
    : error
}
