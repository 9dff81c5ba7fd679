// Reads the index of threads that Codex keeps in `state_<version>.sqlite`.
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'

const FILE_NAME_PATTERN = /^state_\d+\.sqlite$/
const MAX_PROMPT_LENGTH = 1000
// A `source` that is a JSON object may mean a subagent.
const QUERY = `SELECT id, cwd AS directory, substr(first_user_message, 1, ${MAX_PROMPT_LENGTH}) AS firstPrompt
  FROM threads WHERE source NOT LIKE '{%'`

export interface IndexedThread {
  id: string
  directory: string
  /** Only its start. */
  firstPrompt: string
}

/** The threads by id. Empty if the index is missing, locked, or has another schema. */
export function readThreadIndex(codexHome: string): Map<string, IndexedThread> {
  try {
    const [fileName] = readdirSync(codexHome)
      .filter((name) => FILE_NAME_PATTERN.test(name))
      // Newest version first. A longer name has a greater number.
      .sort((first, second) => second.length - first.length || (second > first ? 1 : -1))
    if (!fileName) return new Map()
    using stack = new DisposableStack()
    const database = stack.adopt(new Sqlite(join(codexHome, fileName), { readonly: true, timeout: 0 }), (sqlite) =>
      sqlite.close(),
    )
    const threads = database.prepare<[], IndexedThread>(QUERY).all()
    return new Map(threads.map((thread) => [thread.id, thread]))
  } catch {
    return new Map()
  }
}
