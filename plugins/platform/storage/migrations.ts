import type { Database } from 'better-sqlite3'
import { BackchannelError } from '../../../kernel/index.ts'
import { version as packageVersion } from '../../lib/package.ts'
import { translateSqliteError } from './errors.ts'

/** The package version as an integer. Each migration stores it in `user_version`, which `doctor` reads. */
export const VERSION_NUMBER = packageVersion.split('.', 3).reduce((sum, part) => sum * 1000 + Number.parseInt(part), 0)

const CREATE_TABLE =
  'CREATE TABLE IF NOT EXISTS storage_versions (plugin TEXT PRIMARY KEY, version INTEGER NOT NULL) STRICT'

export function migrateDatabase(sqlite: Database, plugin: string, scripts: readonly string[]): void {
  try {
    const selectVersion = sqlite
      .exec(CREATE_TABLE)
      .prepare<[string], number>('SELECT version FROM storage_versions WHERE plugin = ?')
    const version = selectVersion.pluck().get(plugin) ?? 0
    if (version > scripts.length) {
      const versions = `"${plugin}" data is at version ${version}, and this program supports ${scripts.length}`
      const message = `${sqlite.name} was written by a newer Backchannel (${versions}). Update Backchannel.`
      throw new BackchannelError('unavailable', 'database_too_new', message)
    }
    if (version === scripts.length) return
    sqlite
      .transaction(() => {
        for (const script of scripts.slice(version)) sqlite.exec(script)
        sqlite.prepare('REPLACE INTO storage_versions VALUES (?, ?)').run(plugin, scripts.length)
        sqlite.pragma(`user_version = ${VERSION_NUMBER}`)
      })
      .immediate()
  } catch (error) {
    throw translateSqliteError(error, sqlite.name)
  }
}
