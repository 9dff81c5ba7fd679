// `secure_delete` zeroes a deleted row in its pages, and truncating the write-ahead log removes the earlier versions of
// those pages. Pending work is stored in `storage_erasures`, so it survives a crash.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Database } from 'better-sqlite3'
import type { Logger } from '../../../kernel/index.ts'
import type { Db } from '../../contracts/index.ts'
import { truncateLog } from './checkpoints.ts'
import { vacuumDatabase } from './vacuum.ts'

const TRUNCATION_KEY = 'storage.scrub'
const VACUUM_KEY = 'storage.vacuum'
const DRAIN_POLL_INTERVAL_MS = 20
const RETRY_DELAY_MS = 1000
const DRAIN_TIMEOUT_MS = 3000

export interface Erasure extends Pick<Db, 'eraseDeleted' | 'beginErasure'> {
  /** Makes `resume` rewrite the file, at this start or, if that fails, at a later one. */
  requestVacuum: () => void
  /** Continues what an earlier run left unfinished. */
  resume: () => void
  /**
   * Waits up to `DRAIN_TIMEOUT_MS` for the deletions that this process began, so that shutdown leaves none incomplete.
   */
  drain: () => Promise<void>
  /** Makes a last attempt at a pending truncation, before the database closes. */
  finish: () => void
}

export function createErasure(
  db: Pick<Db, 'prepare' | 'transaction' | 'afterCommit'>,
  sqlite: Database,
  assertCurrent: () => void,
  log: Logger,
): Erasure {
  const insertKey = db.prepare('INSERT OR IGNORE INTO storage_erasures VALUES (?)')
  const deleteKey = db.prepare('DELETE FROM storage_erasures WHERE key = ?')
  const selectKey = db.prepare<object>('SELECT 1 FROM storage_erasures WHERE key = ?')
  const openKeys = new Set<string>()
  /** Set while a truncation is pending. */
  let retryTimer: NodeJS.Timeout | undefined

  function eraseLog(): void {
    clearTimeout(retryTimer)
    retryTimer = undefined
    try {
      assertCurrent()
      truncateLog(sqlite)
      deleteKey.run(TRUNCATION_KEY)
    } catch (err) {
      log.debug({ err }, 'deleted rows are not erased from the write-ahead log yet')
      retryTimer = setTimeout(eraseLog, RETRY_DELAY_MS).unref()
    }
  }

  function eraseDeleted(key?: string): void {
    db.transaction(() => {
      if (key !== undefined) deleteKey.run(key)
      insertKey.run(TRUNCATION_KEY)
      db.afterCommit(() => {
        if (key !== undefined) openKeys.delete(key)
        // One truncation serves all deletions of a commit.
        if (selectKey.get(TRUNCATION_KEY)) eraseLog()
      })
    })
  }

  return {
    eraseDeleted,
    requestVacuum: () => void insertKey.run(VACUUM_KEY),
    beginErasure(key) {
      insertKey.run(key)
      db.afterCommit(() => openKeys.add(key))
    },
    async drain() {
      const deadline = performance.now() + DRAIN_TIMEOUT_MS
      while (openKeys.size > 0 && performance.now() < deadline) await sleep(DRAIN_POLL_INTERVAL_MS)
    },
    resume() {
      if (selectKey.get(TRUNCATION_KEY)) eraseLog()
      if (!selectKey.get(VACUUM_KEY)) return
      try {
        vacuumDatabase(sqlite)
        eraseDeleted(VACUUM_KEY)
      } catch (err) {
        log.warn(
          { err },
          'VACUUM failed, so rows that an earlier version deleted stay in the file until the next start',
        )
        // Frees the disk space that the attempt took in the write-ahead log.
        eraseLog()
      }
    },
    finish() {
      if (retryTimer) eraseLog()
      clearTimeout(retryTimer)
    },
  }
}
