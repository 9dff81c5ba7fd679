// Reads Claude Code's sessions from `projects/<directory>/<id>.jsonl`.
import { readdir } from 'node:fs/promises'
import { basename, join, sep } from 'node:path'
import type { SessionHistory, StoredMessage } from '../../contracts/index.ts'
import { createSessionFileIndex, type SessionFile, type SessionSummary } from '../../lib/session-files.ts'
import { findRecords, findStringField, readLatestRecords } from '../../lib/session-records.ts'
import { formatSessionTitle } from '../../lib/session-title.ts'
import { asString } from '../../lib/text.ts'
import { getConfigDirectory } from './settings.ts'

/** The first prompt is usually within the first size. */
const HEAD_SIZES = [8 * 1024, 128 * 1024, 1024 * 1024]
/** Claude Code repeats the title records, so that they stay near the end of the file. */
const TAIL_SIZE = 32 * 1024
const FILE_NAME_PATTERN = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\.jsonl$/i
/** Text that Claude Code itself adds as a user message. */
const GENERATED_TEXT_PATTERN =
  /^\s*(<(system-reminder|command-|local-command-|task-notification|bash-|ide_)|\[Request interrupted)/

interface SessionRecord {
  type?: string
  timestamp?: string
  isMeta?: boolean
  isSidechain?: boolean
  isCompactSummary?: boolean
  isApiErrorMessage?: boolean
  message?: { model?: string; stop_reason?: unknown; content?: string | { type?: string; text?: unknown }[] }
  customTitle?: unknown
  aiTitle?: unknown
}

/** Returns the text of a message from the owner or the agent, and an empty string for any other record. */
function getMessageText(record: SessionRecord): string {
  const { type, message, isMeta, isSidechain, isCompactSummary, isApiErrorMessage } = record
  if (type !== 'user' && type !== 'assistant') return ''
  if (isMeta || isSidechain || isCompactSummary || isApiErrorMessage || message?.model === '<synthetic>') return ''
  const content = message?.content
  const text = (Array.isArray(content) ? content.map((block) => block?.type === 'text' && block.text) : [content])
    .filter((part) => typeof part === 'string' && (type === 'assistant' || !GENERATED_TEXT_PATTERN.test(part)))
    .join('\n\n')
  return text.trim() ? text : ''
}

function convertRecord(record: SessionRecord): StoredMessage | undefined {
  const text = getMessageText(record)
  if (!text) return undefined
  return {
    role: record.type === 'user' ? 'user' : 'agent',
    text,
    at: Date.parse(asString(record.timestamp) ?? '') || undefined,
    isFinal: record.message?.stop_reason === 'end_turn',
  }
}

/** The owner's latest title, or else Claude Code's. */
function findTitle(tail: Buffer): string | undefined {
  let customTitle: string | undefined
  let aiTitle: string | undefined
  for (const record of findRecords<SessionRecord>(tail, 'Title"')) {
    customTitle = asString(record.customTitle)?.trim() || customTitle
    aiTitle = asString(record.aiTitle)?.trim() || aiTitle
  }
  return customTitle ?? aiTitle
}

function summarizeFile(file: SessionFile): SessionSummary | undefined {
  let directory: string | undefined
  let firstPrompt: string | undefined
  for (const size of HEAD_SIZES) {
    const head = file.readHead(size)
    directory ??= findStringField(head, 'cwd')
    firstPrompt = findRecords<SessionRecord>(head, '"user"').map(getMessageText).find(Boolean)
    if (firstPrompt || head.length < size) break
  }
  const tail = file.readTail(TAIL_SIZE)
  directory ??= findStringField(tail, 'cwd')
  const title = findTitle(tail) ?? firstPrompt ?? findStringField(tail, 'lastPrompt')?.trim()
  if (!directory || !title) return undefined
  return { sessionId: basename(file.path, '.jsonl'), title: formatSessionTitle(title), directory }
}

async function listSessionPaths(projectsDirectory: string): Promise<string[]> {
  const listPaths = async (directory: string): Promise<string[]> =>
    (await readdir(directory).catch(() => []))
      .filter((name) => FILE_NAME_PATTERN.test(name))
      .map((name) => directory + sep + name)
  const names = await readdir(projectsDirectory).catch(() => [])
  return (await Promise.all(names.map((name) => listPaths(join(projectsDirectory, name))))).flat()
}

const index = createSessionFileIndex()

export const history: SessionHistory = {
  listSessions: async ({ environment }) =>
    index.listSessions(await listSessionPaths(join(getConfigDirectory(environment), 'projects')), summarizeFile),
  async readMessages({ sessionId }) {
    const records = readLatestRecords<SessionRecord>(index.getPath(sessionId)!, /"type": ?"(user|assistant)"/)
    return (await Array.fromAsync(records, convertRecord)).filter((message) => message !== undefined)
  },
}
