// State that survives a crash. The exclusive database lock also prevents a second companion from using the profile.
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import type { BrowserModel, WakeOutcome } from '../plugins/contracts/index.ts'
import type { Choice } from './page/choices.ts'

export interface Connector {
  appId: string
  /** The name on the mention pill, which can differ from `connectorName`. */
  shownName: string
}

/** The value type for each `kind` in the `facts` table. These names are stored, so a rename needs a migration. */
interface StoredValues {
  /** Keyed by wake id: the outcome to report if the companion crashes now. */
  wake: WakeOutcome
  /** Keyed by conversation id: the paired account and a digest of the pairing reference. */
  pairing: { account: string; reference?: string }
  /** Keyed by account and `connectorName`. */
  connector: Connector
  /** Keyed by account and protocol version. */
  models: BrowserModel[]
  /** Keyed by account: the page's selection before the companion changed it. Present until it has been restored. */
  originalSelection: Choice
  /** Keyed by conversation id: digests of text that the companion typed and that may remain in the editor. */
  draft: string[]
  /** The start timestamp of each cooldown, except `rateLimit`, which is an end timestamp. */
  pause: number
  lastSeen: string
}

const MAX_STORED_WAKES = 1000

/** Returns `undefined` if another companion holds the lock on the database in `directory`. */
export function openStore(directory: string) {
  const db = new Sqlite(join(directory, 'companion.db'), { timeout: 500 })
  try {
    db.exec(`
      PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
      BEGIN EXCLUSIVE;
      CREATE TABLE IF NOT EXISTS facts (kind TEXT, key TEXT, value TEXT NOT NULL, UNIQUE (kind, key));
      COMMIT`)
  } catch (error) {
    if (error instanceof Sqlite.SqliteError && error.code === 'SQLITE_BUSY') return undefined
    throw error
  }
  const selectValue = db.prepare<string[], string>('SELECT value FROM facts WHERE kind = ? AND key = ?').pluck()
  const upsertValue = db.prepare('REPLACE INTO facts VALUES (?, ?, ?)')
  const deleteValue = db.prepare('DELETE FROM facts WHERE kind = ? AND key = ?')
  const deleteOldWakes = db.prepare(`
    DELETE FROM facts WHERE rowid IN
      (SELECT rowid FROM facts WHERE kind = 'wake' ORDER BY rowid DESC LIMIT -1 OFFSET ${MAX_STORED_WAKES})`)

  return {
    get<Kind extends keyof StoredValues>(kind: Kind, key: string): StoredValues[Kind] | undefined {
      const value = selectValue.get(kind, key)
      return value === undefined ? undefined : JSON.parse(value)
    },
    set: <Kind extends keyof StoredValues>(kind: Kind, key: string, value: StoredValues[Kind]): void =>
      void upsertValue.run(kind, key, JSON.stringify(value)),
    delete: (kind: keyof StoredValues, key: string): void => void deleteValue.run(kind, key),
    pruneWakes: (): void => void deleteOldWakes.run(),
    close: (): void => void db.close(),
  }
}
export type CompanionStore = NonNullable<ReturnType<typeof openStore>>
