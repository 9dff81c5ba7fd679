// A copy that overwrites the database keeps its inode, so that restore is detected by comparing a counter
// in the database with its last value in a file beside the data directory. The file is written only after the commit is
// on disk, so a crash can leave it behind the database but never ahead. It needs no fsync.
import { closeSync, constants, existsSync, openSync, readFileSync, writeSync } from 'node:fs'
import { resolve } from 'node:path'
import type { Database } from 'better-sqlite3'
import type { Logger } from '../../../kernel/index.ts'

const MIN_ADVANCE_INTERVAL_MS = 1000
/** A constant length lets each write replace the last in place. Truncating would make the file system flush. */
const RECORD_BYTES = 64

interface GenerationRow {
  databaseId: string
  generation: number
}

export interface Generation {
  /** Whether this database had reached a later generation in this data directory. */
  isRolledBack: boolean
  /** Increments the generation if rows have changed since the last increment. */
  advance(): void
  /** As `advance`, at most once in `MIN_ADVANCE_INTERVAL_MS`. Call it inside a transaction, to share its fsync. */
  advanceIfDue(): void
  /** Writes the committed generation to the file. Call it outside any transaction. */
  publish(): void
}

const getGenerationPath = (home: string): string => `${resolve(home)}-generation`

/** Whether the database is older than its counter, in a data directory that has held one with it. Call it before migrating. */
export function isCopyFromBeforeUpgrade(sqlite: Database, home: string): boolean {
  const hasTable = (name: string): boolean => !!sqlite.prepare('SELECT 1 FROM sqlite_schema WHERE name = ?').get(name)
  return !hasTable('storage_generation') && hasTable('storage_writes') && existsSync(getGenerationPath(home))
}

export function openGeneration(sqlite: Database, home: string, log: Logger): Generation {
  const file = getGenerationPath(home)
  const selectRow = sqlite.prepare<[], GenerationRow>('SELECT databaseId, generation FROM storage_generation')
  const increment = sqlite
    .prepare<[number], number>(
      'UPDATE storage_generation SET generation = generation + 1 WHERE total_changes() > ? RETURNING total_changes() + 1',
    )
    .pluck()
  let changeCount = 0
  let advancedAt = -Infinity
  let isPublished = false

  function isRolledBack(): boolean {
    try {
      const [databaseId, generation] = readFileSync(file, 'utf8').split(' ')
      const row = selectRow.get()!
      return databaseId === row.databaseId && Number(generation) > row.generation
    } catch (err) {
      log.debug({ err }, `cannot read ${file}`)
      return false
    }
  }

  function advance(): void {
    const [newChangeCount] = increment.all(changeCount)
    if (newChangeCount === undefined) return
    changeCount = newChangeCount
    advancedAt = performance.now()
    isPublished = false
  }

  function publish(): void {
    if (isPublished) return
    isPublished = true
    try {
      const { databaseId, generation } = selectRow.get()!
      const descriptor = openSync(file, constants.O_WRONLY | constants.O_CREAT | constants.O_NOFOLLOW, 0o600)
      try {
        writeSync(descriptor, `${databaseId} ${generation}`.padEnd(RECORD_BYTES), 0)
      } finally {
        closeSync(descriptor)
      }
    } catch (err) {
      log.debug({ err }, `cannot write ${file}`)
    }
  }

  return {
    isRolledBack: isRolledBack(),
    advance,
    advanceIfDue() {
      if (performance.now() - advancedAt >= MIN_ADVANCE_INTERVAL_MS) advance()
    },
    publish,
  }
}
