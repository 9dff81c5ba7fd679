// Reads Codex's threads from `sessions/<year>/<month>/<day>/rollout-….jsonl`, which needs no process.
import { readdir } from 'node:fs/promises'
import { join, sep } from 'node:path'
import type { SessionHistory, StoredMessage } from '../../contracts/index.ts'
import { createSessionFileIndex, type SessionFile, type SessionSummary } from '../../lib/session-files.ts'
import { findRecords, findStringField, readLatestRecords } from '../../lib/session-records.ts'
import { formatSessionTitle } from '../../lib/session-title.ts'
import { asString } from '../../lib/text.ts'
import { getConfigDirectory } from './settings.ts'
import { readThreadIndex, type IndexedThread } from './thread-index.ts'

/** The first line has the thread's metadata, followed by its long instructions. */
const METADATA_SIZE = 4096
/** Instructions and tool definitions precede the first prompt. */
const HEAD_SIZES = [128 * 1024, 1024 * 1024]
const FILE_NAME_PATTERN = /(?:^|[\\/])rollout-[^\\/]*([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\.jsonl$/
/** A subagent's thread has an object as its `source`. */
const SUBAGENT_PATTERN = /"source": ?\{ ?"(subagent|internal)"/
const MESSAGE_PATTERN = /"(UserMessage|AgentMessage|user_message|agent_message)"/

/** A thread's `history_mode` decides whether a message is an item or an event of its own. */
const ROLES = new Map<unknown, StoredMessage['role']>([
  ['UserMessage', 'user'],
  ['user_message', 'user'],
  ['AgentMessage', 'agent'],
  ['agent_message', 'agent'],
])

interface RolloutRecord {
  type?: string
  timestamp?: string
  payload?: { type?: string; message?: unknown; item?: { type?: string; content?: { text?: unknown }[] } }
}

function convertRecord({ type, timestamp, payload }: RolloutRecord): StoredMessage | undefined {
  const item = payload?.type === 'item_completed' ? payload.item : undefined
  const role = ROLES.get((item ?? payload)?.type)
  if (type !== 'event_msg' || !role) return undefined
  const parts = Array.isArray(item?.content) ? item.content.map((part) => part?.text) : [payload?.message]
  const text = parts.filter((part) => typeof part === 'string').join('\n\n')
  return text.trim() ? { role, text, at: Date.parse(asString(timestamp) ?? '') || undefined } : undefined
}

function findFirstPrompt(file: SessionFile): string | undefined {
  for (const size of HEAD_SIZES) {
    const head = file.readHead(size)
    // The markers begin with a rare byte, which makes the search several times faster.
    for (const marker of ['UserMessage"', '_message"']) {
      const prompt = findRecords<RolloutRecord>(head, marker).map(convertRecord).find(Boolean)
      if (prompt) return prompt.text
    }
    if (head.length < size) break
  }
  return undefined
}

/** Reads the file only if Codex has not indexed its thread, since the prompt is about 80 kB into it. */
function summarizeFile(file: SessionFile, threads: Map<string, IndexedThread>): SessionSummary | undefined {
  const sessionId = FILE_NAME_PATTERN.exec(file.path)![1]!
  const thread = threads.get(sessionId)
  const indexedTitle = formatSessionTitle(thread?.firstPrompt ?? '')
  if (thread && indexedTitle) return { sessionId, directory: thread.directory, title: indexedTitle }
  const metadata = file.readHead(METADATA_SIZE)
  const directory = findStringField(metadata, 'cwd')
  if (!directory || SUBAGENT_PATTERN.test(metadata.toString('latin1'))) return undefined
  return { sessionId, directory, title: formatSessionTitle(findFirstPrompt(file) ?? '') }
}

/** The names that Codex or the owner gave to threads, by id. */
async function readThreadNames(codexHome: string): Promise<Map<unknown, string>> {
  const records = readLatestRecords<{ id?: unknown; thread_name?: unknown }>(
    join(codexHome, 'session_index.jsonl'),
    /thread_name/,
  )
  const names = new Map<unknown, string>()
  for (const { id, thread_name } of await Array.fromAsync(records).catch(() => []))
    if (typeof thread_name === 'string') names.set(id, formatSessionTitle(thread_name))
  return names
}

const index = createSessionFileIndex()

export const history: SessionHistory = {
  async listSessions({ environment }) {
    const codexHome = getConfigDirectory(environment)
    const directory = join(codexHome, 'sessions')
    const [relativePaths, names] = await Promise.all([
      readdir(directory, { recursive: true }).catch(() => []),
      readThreadNames(codexHome),
    ])
    const paths = relativePaths.filter((path) => FILE_NAME_PATTERN.test(path)).map((path) => directory + sep + path)
    let threads: Map<string, IndexedThread> | undefined
    const sessions = await index.listSessions(paths, (file) =>
      summarizeFile(file, (threads ??= readThreadIndex(codexHome))),
    )
    return sessions
      .map((session) => ({ ...session, title: names.get(session.sessionId) || session.title }))
      .filter(({ title }) => title)
  },
  async readMessages({ sessionId }) {
    const records = readLatestRecords<RolloutRecord>(index.getPath(sessionId)!, MESSAGE_PATTERN)
    return (await Array.fromAsync(records, convertRecord)).filter((message) => message !== undefined)
  },
}
