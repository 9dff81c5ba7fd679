import type { Database } from 'better-sqlite3'
import type { Logger } from '../../../kernel/index.ts'
import type { Db } from '../../contracts/index.ts'
import { translateSqliteError, createWriteError } from './errors.ts'

type Transactions = Pick<Db, 'transaction' | 'write' | 'beforeCommit' | 'afterCommit'> & {
  /** Commits the pending writes in one transaction. */
  flushWrites: () => void
  /** Commits with no fsync, for `work` that each start repeats. The next synced commit makes it durable. */
  commitUnsynced: (work: () => void) => void
}

/** Storage's own work around each outermost commit, and after each rollback. */
export interface CommitObserver {
  beforeCommit(): void
  afterCommit(): void
  afterRollback(): void
}

interface PendingWrite {
  work(): unknown
  resolve(result: unknown): void
  reject(error: unknown): void
}

export function createTransactions(
  sqlite: Database,
  log: Logger,
  assertCurrent: () => void,
  observer: CommitObserver,
): Transactions {
  // better-sqlite3 makes a nested call a savepoint, and refuses a function that returns a promise.
  const runAtomically = sqlite.transaction((work: () => unknown) => work())
  const beforeCommitCallbacks = new Set<() => void>()
  const afterCommitCallbacks: (() => void)[] = []
  let pendingWrites: PendingWrite[] = []
  let depth = 0

  function transaction<T>(work: () => T): T {
    const isOutermost = depth === 0
    // SQLite may roll back automatically after an I/O error. Later statements must not then autocommit individually.
    if (!isOutermost && !sqlite.inTransaction) throw createWriteError('the transaction was abandoned')
    if (isOutermost) assertCurrent()
    const initialCallbackCount = afterCommitCallbacks.length
    let result: T
    depth++
    try {
      result = runAtomically.immediate(isOutermost ? () => runBeforeCommitCallbacks(work()) : work) as T
    } catch (error) {
      observer.afterRollback()
      afterCommitCallbacks.length = initialCallbackCount
      if (isOutermost) beforeCommitCallbacks.clear()
      throw translateSqliteError(error, sqlite.name)
    } finally {
      depth--
    }
    if (isOutermost) [...afterCommitCallbacks.splice(0), () => observer.afterCommit()].forEach(runAfterCommitCallback)
    return result
  }

  // `observer` must see durable commits only.
  function commitUnsynced(work: () => void): void {
    if (depth > 0) return transaction(work)
    assertCurrent()
    sqlite.pragma('synchronous = NORMAL')
    try {
      runAtomically.immediate(work)
    } catch (error) {
      observer.afterRollback()
      throw translateSqliteError(error, sqlite.name)
    } finally {
      sqlite.pragma('synchronous = FULL')
    }
  }

  function runBeforeCommitCallbacks<T>(result: T): T {
    for (const callback of beforeCommitCallbacks) {
      beforeCommitCallbacks.delete(callback)
      callback()
    }
    observer.beforeCommit()
    return result
  }

  function runAfterCommitCallback(callback: () => void): void {
    try {
      callback()
    } catch (err) {
      log.error({ err }, 'afterCommit callback failed')
    }
  }

  function flushWrites(): void {
    const batch = pendingWrites
    pendingWrites = []
    if (batch.length === 0) return
    try {
      transaction(() => batch.forEach(runPendingWrite))
    } catch (error) {
      for (const write of batch) write.reject(error)
    }
  }

  function runPendingWrite(write: PendingWrite): void {
    try {
      const result = transaction(() => write.work())
      afterCommitCallbacks.push(() => write.resolve(result))
    } catch (error) {
      if (!sqlite.inTransaction) throw error
      // The error may depend on earlier writes of the batch, so the rejection also waits for the commit.
      afterCommitCallbacks.push(() => write.reject(error))
    }
  }

  return {
    transaction,
    flushWrites,
    commitUnsynced,
    write: <T>(work: () => T) =>
      new Promise<T>((resolve, reject) => {
        // `setImmediate` fires after the event loop has read every ready socket, so batching adds no latency.
        if (pendingWrites.push({ work, resolve, reject }) === 1) setImmediate(flushWrites)
      }),
    beforeCommit: (work) => (depth > 0 ? void beforeCommitCallbacks.add(work) : transaction(work)),
    afterCommit: (callback) =>
      depth > 0 ? void afterCommitCallbacks.push(callback) : runAfterCommitCallback(callback),
  }
}
