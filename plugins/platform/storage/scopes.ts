import { glob, rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { Db, ScopeCleanup, Statement } from '../../contracts/index.ts'

const quoteIdentifier = (name: string): string => `"${name.replaceAll('"', '""')}"`

/** The declarations are stored, so that they apply while the plugin that made them is not running. */
export function createScopes(
  { prepare, write }: Pick<Db, 'prepare' | 'write'>,
  commitDeclaration: (work: () => void) => void,
  dataDirectory: string,
): Pick<Db, 'declareScopedTables' | 'deleteScope' | 'declareScopeCleanup' | 'runScopeCleanups'> {
  const insertTable = prepare('INSERT OR IGNORE INTO storage_scoped_tables VALUES (?, ?)')
  // A later migration may have dropped the table or the column.
  const selectTables = prepare<{ tableName: string; columnName: string }>(`
    SELECT tableName, columnName FROM storage_scoped_tables
    WHERE EXISTS (SELECT 1 FROM pragma_table_info(tableName) WHERE name = columnName COLLATE NOCASE) ORDER BY rowid`)

  const selectVersion = prepare<{ version: string }>(`
    SELECT schema_version || ' ' || (SELECT count(*) FROM storage_scoped_tables) AS version FROM pragma_schema_version`)
  let cache: { version: string; statements: Statement<unknown>[] } | undefined

  function getDeleteStatements(): Statement<unknown>[] {
    const { version } = selectVersion.get()!
    if (cache?.version !== version) {
      const statements = selectTables
        .all()
        .map((row) =>
          prepare(`DELETE FROM ${quoteIdentifier(row.tableName)} WHERE ${quoteIdentifier(row.columnName)} = ? LIMIT ?`),
        )
      cache = { version, statements }
    }
    return cache.statements
  }

  return {
    declareScopedTables: (column, tables) =>
      commitDeclaration(() => tables.forEach((table) => insertTable.run(table, column))),

    deleteScope(scope, limit = -1) {
      let rowCount = 0
      for (const statement of getDeleteStatements())
        rowCount += statement.run(scope, limit < 0 ? limit : limit - rowCount).changes
      return rowCount
    },

    declareScopeCleanup(plugin, cleanup) {
      const upsert = prepare(`
        INSERT INTO storage_scope_cleanups VALUES (?, ?)
        ON CONFLICT DO UPDATE SET cleanup = excluded.cleanup WHERE cleanup != excluded.cleanup`)
      commitDeclaration(() => upsert.run(plugin, JSON.stringify(cleanup)))
    },

    async runScopeCleanups(scope, runningPlugins) {
      const selectCleanups = prepare<{ plugin: string; cleanup: string }>('SELECT * FROM storage_scope_cleanups')
      for (const { plugin, cleanup } of selectCleanups.all()) {
        if (runningPlugins.includes(plugin)) continue
        const { fileQuery, statements = [] }: ScopeCleanup = JSON.parse(cleanup)
        const rows = fileQuery ? prepare<{ pattern: string }>(fileQuery).all({ scope }) : []
        const patterns = rows.map(({ pattern }) => pattern)
        for await (const path of glob(patterns, { cwd: dataDirectory })) {
          await rm(join(dataDirectory, path), { recursive: true, force: true })
        }
        await write(() => statements.forEach((sql) => prepare(sql).run({ scope })))
      }
    },
  }
}
