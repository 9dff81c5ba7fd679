import type { Database } from 'better-sqlite3'
import type { Logger } from '../../../kernel/index.ts'
import { BUSY_TIMEOUT_MS } from './files.ts'

/** This many typical commits stay below the 1,000 WAL pages at which SQLite checkpoints inside a commit. */
const COMMITS_PER_CHECKPOINT = 100

/** Checkpoints on a timer, after pending responses are sent. Call the returned function after each commit. */
export function createCheckpointScheduler(sqlite: Database, log: Logger, assertCurrent: () => void): () => void {
  let commitCount = 0

  function runCheckpoint(): void {
    try {
      if (!sqlite.open) return
      assertCurrent()
      sqlite.pragma('wal_checkpoint(PASSIVE)')
    } catch (err) {
      // The commits remain in the WAL, and the next write reports a full disk.
      log.debug({ err }, 'a checkpoint failed')
    }
  }

  return () => {
    if (++commitCount % COMMITS_PER_CHECKPOINT === 0) setTimeout(runCheckpoint, 2).unref()
  }
}

/** Checkpoints and empties the write-ahead log. Throws, without waiting, while another process reads from it. */
export function truncateLog(sqlite: Database): void {
  sqlite.pragma('busy_timeout = 0')
  try {
    if (sqlite.pragma('wal_checkpoint(TRUNCATE)', { simple: true }) !== 0)
      throw new Error('another process is using the write-ahead log')
  } finally {
    sqlite.pragma(`busy_timeout = ${BUSY_TIMEOUT_MS}`)
  }
}
