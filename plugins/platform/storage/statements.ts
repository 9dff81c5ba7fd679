import type { Database } from 'better-sqlite3'
import type { Db, Statement } from '../../contracts/index.ts'
import { translateSqliteError } from './errors.ts'
import type { RowCache } from './row-cache.ts'

/** Translates statement errors outside transactions too, because most corruption is detected by reads. */
export function createStatementFactory(sqlite: Database, assertCurrent: () => void, rowCache: RowCache): Db['prepare'] {
  function runWithErrorTranslation<T>(work: () => T): T {
    try {
      return work()
    } catch (error) {
      throw translateSqliteError(error, sqlite.name)
    }
  }

  return <Row>(sql: string, { isCached = false } = {}): Statement<Row> => {
    const statement = runWithErrorTranslation(() => sqlite.prepare<unknown[], Row>(sql))
    const isWrite = !statement.readonly
    function executeStatement<T>(work: () => T): T {
      // A write outside a transaction autocommits, so it needs the check that `transaction` makes.
      if (isWrite && !sqlite.inTransaction) assertCurrent()
      if (isWrite) rowCache.clear()
      return runWithErrorTranslation(work)
    }
    const getRow = (...parameters: unknown[]): Row | undefined => executeStatement(() => statement.get(...parameters))
    return {
      run: (...parameters) => executeStatement(() => statement.run(...parameters)),
      get: isCached ? rowCache.memoize(getRow) : getRow,
      all: (...parameters) => executeStatement(() => statement.all(...parameters)),
      *iterate(...parameters) {
        if (isWrite) rowCache.clear()
        try {
          yield* statement.iterate(...parameters)
        } catch (error) {
          throw translateSqliteError(error, sqlite.name)
        }
      },
    }
  }
}
