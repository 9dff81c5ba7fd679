import type { Db } from '../../contracts/index.ts'

const migrations = [
  `CREATE TABLE command_sessions (
    chatId TEXT PRIMARY KEY,
    scope TEXT NOT NULL,
    id TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('new', 'resumable', 'inTerminal')),
    wakeId TEXT NOT NULL,
    pid INTEGER,
    birth TEXT
  ) STRICT, WITHOUT ROWID`,
  'ALTER TABLE command_sessions ADD COLUMN clearedSeq INTEGER NOT NULL DEFAULT 0',
  'CREATE TABLE command_capabilities (agent TEXT PRIMARY KEY, json TEXT NOT NULL) STRICT, WITHOUT ROWID',
  'ALTER TABLE command_sessions ADD COLUMN hasToolsWarning INTEGER NOT NULL DEFAULT 0',
  `ALTER TABLE command_sessions ADD COLUMN ownDirectory TEXT;
  ALTER TABLE command_sessions ADD COLUMN terminalPid INTEGER;
  ALTER TABLE command_sessions ADD COLUMN terminalStartTime TEXT`,
  `CREATE TABLE command_grants (
    chatId TEXT NOT NULL,
    scope TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (chatId, scope, value)
  ) STRICT, WITHOUT ROWID`,
]

/** A chat's conversation with a command agent. */
export interface Session {
  chatId: string
  /** The JSON array `[agent name, chat generation, working directory]`. A different scope starts a new conversation. */
  scope: string
  id: string
  /** `new` until the agent's output shows that the conversation can be resumed. */
  state: 'new' | 'resumable' | 'inTerminal'
  /** The latest wake whose process may have received its prompt. */
  wakeId: string
  /** `null` unless the process is running a turn. */
  pid: number | null
  /** Distinguishes the process from a later one with the same `pid`. */
  processStartTime: string | null
  /** The `seq` of the latest `/clear`. A handoff includes only later entries. */
  clearedSeq: number
  /** 1 once the chat has the warning that its agent did not connect to the MCP server. */
  hasToolsWarning: 0 | 1
  /** The directory of a conversation that began outside Backchannel. It applies until the chat's project changes. */
  ownDirectory: string | null
  /** While `inTerminal`, a process that exits with the terminal, if one is known. */
  terminalPid: number | null
  terminalStartTime: string | null
}

type SavedFields = Pick<Session, 'chatId' | 'scope' | 'id' | 'state' | 'wakeId' | 'pid' | 'processStartTime'>

export const buildScope = (agent: string, generation: number, directory: string): string =>
  JSON.stringify([agent, generation, directory])

export function parseScope(scope: string): { agent: string; generation: number; directory: string } {
  const [agent, generation, directory] = JSON.parse(scope)
  return { agent, generation, directory }
}

const SESSION_COLUMNS =
  'chatId, scope, id, state, wakeId, pid, birth AS processStartTime, clearedSeq, hasToolsWarning, ownDirectory, terminalPid, terminalStartTime'

export type SessionStore = ReturnType<typeof openSessionStore>

export function openSessionStore(db: Db) {
  db.migrate('driver-command', migrations)
  const selectByChatId = db.prepare<Session>(`SELECT ${SESSION_COLUMNS} FROM command_sessions WHERE chatId = ?`, {
    isCached: true,
  })
  const selectRunning = db.prepare<Session>(`SELECT ${SESSION_COLUMNS} FROM command_sessions WHERE pid NOTNULL`)
  const selectResumable = db.prepare<Session>(`SELECT ${SESSION_COLUMNS} FROM command_sessions WHERE state != 'new'`)
  const selectAny = db.prepare<object>('SELECT 1 FROM command_sessions LIMIT 1')
  const upsertSession = db.prepare(
    'REPLACE INTO command_sessions VALUES (:chatId, :scope, :id, :state, :wakeId, :pid, :processStartTime, :clearedSeq, :hasToolsWarning, :ownDirectory, :terminalPid, :terminalStartTime)',
  )
  const deleteSession = db.prepare('DELETE FROM command_sessions WHERE chatId = ?')
  const selectGrants = db.prepare<{ value: string }>('SELECT value FROM command_grants WHERE chatId = ? AND scope = ?')
  const insertGrant = db.prepare('INSERT OR IGNORE INTO command_grants VALUES (?, ?, ?)')
  const deleteGrants = db.prepare('DELETE FROM command_grants WHERE chatId = ?')

  return {
    get: (chatId: string) => selectByChatId.get(chatId),
    listRunning: () => selectRunning.all(),
    listResumable: () => selectResumable.all(),
    isEmpty: (): boolean => !selectAny.get(),
    save(session: SavedFields): void {
      const { clearedSeq = 0, hasToolsWarning = 0, ownDirectory = null } = selectByChatId.get(session.chatId) ?? {}
      upsertSession.run({
        ...session,
        clearedSeq,
        hasToolsWarning,
        ownDirectory,
        terminalPid: null,
        terminalStartTime: null,
      })
    },
    update(chatId: string, changes: Partial<Session>): void {
      const session = selectByChatId.get(chatId)
      if (session) upsertSession.run({ ...session, ...changes })
    },
    /** Lists what the owner has allowed for the chat within `scope`. */
    listGrants: (chatId: string, scope: string): string[] => selectGrants.all(chatId, scope).map(({ value }) => value),
    addGrants(chatId: string, scope: string, grants: string[]): void {
      for (const value of grants) insertGrant.run(chatId, scope, value)
    },
    remove(chatId: string): void {
      deleteSession.run(chatId)
      deleteGrants.run(chatId)
    },
  }
}
