import { service } from '../../kernel/index.ts'

/** Begins the error of a start while another process holds the lock of the data directory. */
export const ALREADY_RUNNING_MESSAGE = 'Backchannel is already running'

export interface Statement<Row> {
  run(...parameters: unknown[]): { changes: number }
  get(...parameters: unknown[]): Row | undefined
  all(...parameters: unknown[]): Row[]
  iterate(...parameters: unknown[]): Iterable<Row>
}

/** The idempotency key of a write that a caller may repeat. */
export interface IdempotencyKey {
  /** The namespace of `id`, usually a chat id. */
  scope: string
  action: string
  id: string
  /** A repeated write must have the same input. */
  input: unknown
}

/** Erases a scope's data that `declareScopedTables` cannot describe. The SQL may use the parameter `@scope`. */
export interface ScopeCleanup {
  /** Selects a `pattern` column: glob patterns, relative to the data directory, of the files to delete. */
  fileQuery?: string
  /** Run after the files are deleted. They must be idempotent. */
  statements?: readonly string[]
}

/** One SQLite database. A plugin accesses only its own tables. A transaction callback must be synchronous. */
export interface Db {
  /**
   * Applies the migration `scripts` that have not run on this database. Never edit a released script: append another.
   */
  migrate(plugin: string, scripts: readonly string[]): void
  /**
   * With `isCached`, `get` takes exactly one parameter, and repeats its result until the next write or microtask.
   * Use it for a deterministic query that one request runs many times.
   */
  prepare<Row = never>(sql: string, options?: { isCached?: boolean }): Statement<Row>

  /** Runs `work` synchronously and atomically. Inside another transaction, it joins that transaction. */
  transaction<T>(work: () => T): T
  /**
   * Runs `work` atomically within a batched transaction, and resolves once that is committed to disk. Concurrent writes
   * share one fsync, so use this in request handlers.
   */
  write<T>(work: () => T): Promise<T>
  /**
   * As `write`, for a result that no caller can resend, such as an agent's answer. While the disk is full or unwritable,
   * `work` is rolled back and run again, so its other effects belong in `afterCommit`. These writes commit in the order
   * of their calls. Rejects if `work` throws, or if the last attempt, made when the service stops, fails.
   */
  writeWithRetry<T>(work: () => T): Promise<T>
  /**
   * Runs `work` just before the current transaction commits, inside it. A function that is registered repeatedly runs
   * once.
   */
  beforeCommit(work: () => void): void
  /** Runs `effect` after the current transaction is committed to disk, and never if it is rolled back. */
  afterCommit(effect: () => void): void

  /** Runs `work` once for each id. A repeat returns the first result; the same id with a different `input` throws. */
  once<T>(key: IdempotencyKey, work: () => T): { result: T; isRepeat: boolean }
  /** Whether `once` has run a write with this id. */
  hasRun(key: Omit<IdempotencyKey, 'input'>): boolean

  /**
   * Declares that `column` of each table holds a scope, usually a chat id. Deleting that chat then deletes its rows, in
   * the order of `tables` and after `ChatDeleted`, even while the declaring plugin is off.
   */
  declareScopedTables(column: string, tables: readonly string[]): void
  /** Stores `cleanup`, which runs in place of the `ChatDeleted` listeners of `plugin` while that is not running. */
  declareScopeCleanup(plugin: string, cleanup: ScopeCleanup): void
  /** Runs the cleanup of `scope` for each plugin that is not in `runningPlugins`. Call it before `deleteScope`. */
  runScopeCleanups(scope: string, runningPlugins: readonly string[]): Promise<void>
  /** Deletes the idempotency records and declared rows of `scope`, all or up to `limit`. Returns the number deleted. */
  deleteScope(scope: string, limit?: number): number

  /**
   * Removes every deleted or overwritten row from the bytes of the database file and its write-ahead log, once the
   * current transaction commits. Call it where the owner deletes text. `key` ends what `beginErasure` began.
   */
  eraseDeleted(key?: string): void
  /** Records a deletion that takes several transactions. A backup waits for its `eraseDeleted(key)`. */
  beginErasure(key: string): void
  /**
   * If the database is a restored backup or copy, runs `work` in a transaction, once for each restore and `plugin`. Call it in
   * `setup`, to cancel pending work that may have been done since the backup.
   */
  afterRestore(plugin: string, work: () => void): void
}

export const Db = service<Db>('storage@2')
