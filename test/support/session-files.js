// Session files in the formats of Claude Code and Codex. `messages` alternate between the owner and the agent.
import { randomUUID } from 'node:crypto'
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import Sqlite from 'better-sqlite3'

export const formatRecords = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('')

function writeRecords(path, records) {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, formatRecords(records))
  return path
}

export const createClaudeRecord = (type, content, fields) => ({ type, message: { role: type, content }, ...fields })

/** `paddingLength` simulates the instructions and tool definitions that the real file has. */
export function writeClaudeSession(configDirectory, directory, messages, paddingLength = 0) {
  const sessionId = randomUUID()
  const [first, ...others] = messages.map((text, index) =>
    createClaudeRecord(index % 2 ? 'assistant' : 'user', index % 2 ? [{ type: 'text', text }] : text, {
      cwd: directory,
      sessionId,
      timestamp: new Date(Date.UTC(2026, 0, 1, 0, index)).toISOString(),
    }),
  )
  const padding = { type: 'attachment', attachment: 'Some instructions. '.repeat(paddingLength / 19) }
  const path = join(configDirectory, 'projects', directory.replaceAll(/\W/g, '-'), `${sessionId}.jsonl`)
  return { sessionId, path: writeRecords(path, [{ type: 'queue-operation' }, first, padding, ...others]) }
}

export function writeCodexSession(codexHome, directory, messages, { paddingLength = 0, source = 'cli' } = {}) {
  const sessionId = randomUUID()
  const createItem = (text, index) => ({ type: index % 2 ? 'AgentMessage' : 'UserMessage', content: [{ text }] })
  const instructions = 'Some instructions. '.repeat(paddingLength / 19)
  const records = [
    { type: 'session_meta', payload: { id: sessionId, cwd: directory, source, base_instructions: instructions } },
    ...messages.map(createItem).map((item) => ({ type: 'event_msg', payload: { type: 'item_completed', item } })),
  ]
  const path = join(codexHome, 'sessions/2026/01/01', `rollout-2026-01-01T00-00-00-${sessionId}.jsonl`)
  return { sessionId, source, directory, path: writeRecords(path, records) }
}

/** Codex's own index of its threads. `threads` has a `[session, firstPrompt]` for each. */
export function writeCodexIndex(codexHome, threads, version = 5) {
  const database = new Sqlite(join(codexHome, `state_${version}.sqlite`))
  database.pragma('journal_mode = WAL')
  database.exec(
    'CREATE TABLE threads (id TEXT PRIMARY KEY, source TEXT, cwd TEXT, sandbox_policy TEXT, first_user_message TEXT)',
  )
  // The other columns of a real row have about this length.
  const insertThread = database.prepare(`INSERT INTO threads VALUES (?, ?, ?, '${' '.repeat(1300)}', ?)`)
  database.transaction(() => {
    for (const [{ sessionId, source, directory }, firstPrompt] of threads)
      insertThread.run(sessionId, typeof source === 'string' ? source : JSON.stringify(source), directory, firstPrompt)
  })()
  database.close()
}
