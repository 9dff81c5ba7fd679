// Converts one chat directory to the inputs of `import.chat` and `import.add`.
import { statSync } from 'node:fs'
import { join } from 'node:path'
import type { ActionInput, ImportRecord } from '../../../contracts/index.ts'
import { createAttachmentReader, type AttachmentReader } from './attachments.ts'
import { parseChatFile } from './chat-file.ts'
import {
  toJsonObject,
  isJsonObject,
  toNonNegativeInteger,
  readBytes,
  readJson,
  toNonBlankString,
  type JsonObject,
  type SkipReporter,
} from './files.ts'
import { createRetractions, isGeneratedId } from './generated.ts'
import type { ChatLocation } from './locations.ts'
import { readReports } from './rollout.ts'
import { buildGoalEventEntries, buildMessageRecords, type SourceRecord } from './transcript.ts'

export interface SourceChat {
  header: ActionInput<'import.chat'>
  records: SourceRecord[]
  /** The ChatGPT conversation that Codexify woke. */
  pairedUrl?: string
}

const isQueueFile = (value: unknown): value is { messages?: unknown[]; input_waiting?: unknown } =>
  isJsonObject(value) && Array.isArray(value.messages ?? [])

/** The `key` of `import.chat` for the chat named `sourceName`. */
export const getSourceKey = (sourceName: string): string => `codexify/${sourceName}`

const getTitle = (cursor: JsonObject): string | undefined =>
  toNonBlankString(cursor.customTitle)?.slice(0, 200).toWellFormed()

/** Reads only the title, and ignores errors. */
export const readTitle = (chatDirectory: string): string | undefined =>
  getTitle(readJson(join(chatDirectory, 'cursor.json'), isJsonObject, () => {}) ?? {})

function buildGoalRecord(goal: JsonObject): ImportRecord<'goal'> {
  const isCompleted = goal.status === 'completed'
  const revision = toNonNegativeInteger(goal.revision) ?? 0
  const reason = goal.status === 'blocked' && toNonBlankString(goal.blockedReason)
  const pauseNote =
    goal.status === 'configured' ? undefined : `Paused by the import.${reason ? ` It was blocked: ${reason}` : ''}`
  return {
    kind: 'goal',
    id: `goal:${toNonNegativeInteger(goal.createdAtMs)}:${revision}:${isCompleted}`,
    markdown: toNonBlankString(goal.markdown) ?? '',
    isCompleted,
    note: isCompleted ? toNonBlankString(goal.summary) : pauseNote,
    revision,
    turns: toNonNegativeInteger(goal.turnCount) ?? 0,
    activeMs: toNonNegativeInteger(goal.elapsedActiveMs) ?? 0,
  }
}

function buildQueuedRecords(messages: unknown[], attachments: AttachmentReader, skip: SkipReporter): SourceRecord[] {
  const records: SourceRecord[] = []
  for (const [index, message] of messages.entries()) {
    const { id, markdown, attachment_ids } = toJsonObject(message)
    if (typeof id === 'string' && /^[\w-]{1,80}$/.test(id) && typeof markdown === 'string') {
      records.push({ kind: 'queued', id, ...attachments.resolveMessage(id, markdown, attachment_ids ?? []) })
    } else {
      skip(`message-queue.json: message ${index + 1} has no valid id or text`)
    }
  }
  return records
}

/** Throws if CHAT.md is unreadable. Any other corrupt file is reported through `skip` and omitted. */
export function readChat({ name, directory, conversations }: ChatLocation, skip: SkipReporter): SourceChat {
  const readChatJson = <T>(file: string, hasShape: (value: unknown) => value is T) =>
    readJson(join(directory, file), hasShape, skip)
  // Codexify may be running. With this read order, a message that it releases or reads concurrently is duplicated, not
  // lost.
  const queue = readChatJson('message-queue.json', isQueueFile)
  const savedCursor = readChatJson('cursor.json', isJsonObject)
  const bytes = readBytes(join(directory, 'CHAT.md'))
  if (!bytes) throw new Error('it has no CHAT.md')
  const automation = readChatJson('automation.json', isJsonObject)
  const cursor = savedCursor ?? {}
  const offset = toNonNegativeInteger(cursor.offset) ?? 0
  if (cursor.offset !== undefined && toNonNegativeInteger(cursor.offset) === undefined) {
    skip('cursor.json: offset is not a byte offset, so which messages were read is estimated')
  }
  if (offset > bytes.length) skip('CHAT.md: it is shorter than what the agent had read, so its end is missing')

  const entries = [
    ...parseChatFile(bytes, offset, skip),
    ...buildGoalEventEntries(readChatJson('goal-events.json', Array.isArray) ?? []),
  ]
  entries.sort((a, b) => a.endOffset - b.endOffset || 0)
  const modifiedAt = Math.max(0, Math.floor(statSync(join(directory, 'CHAT.md')).mtimeMs))
  const attachments = createAttachmentReader(directory, skip)
  const visibleEntries = entries.filter(({ id }) => !isGeneratedId(id))
  const messages = buildMessageRecords(visibleEntries, { cursor, modifiedAt, attachments })
  const allQueued = buildQueuedRecords(queue?.messages ?? [], attachments, skip)
  const queuedMessages = allQueued.filter(({ id }) => !isGeneratedId(id))
  const generatedIds = [...entries, ...allQueued].map(({ id }) => id).filter(isGeneratedId)
  if (generatedIds.length > 0) {
    skip(`hidden records that Codexify or another agent generated: ${generatedIds.length}`, { isIntentional: true })
  }
  attachments.reportUnusedFiles()

  const goal = automation?.goal ? buildGoalRecord(toJsonObject(automation.goal)) : undefined
  // A corrupt file may have contained the goal or the Stop that kept the queue private.
  const isStateUnknown = automation === null || savedCursor === null || entries.some(({ isUntrusted }) => isUntrusted)
  const state = {
    isAsking: queue?.input_waiting === true,
    isStopped: savedCursor === null || cursor.agentStopRequested === true || cursor.agentPauseRequested === true,
    isHeld: queuedMessages.length > 0 && (isStateUnknown || (!!goal && !goal.isCompleted)),
  }
  const stateId = `state:${Object.values(state).map(Number).join('')}:${messages.length}`
  const firstMessage = messages[0] as ImportRecord<'message'> | undefined

  return {
    header: {
      key: getSourceKey(name),
      title: getTitle(cursor),
      agent: conversations.length > 0 ? 'ChatGPT' : undefined,
      shelf: toNonNegativeInteger(cursor.archivedAtMs)
        ? 'archived'
        : toNonNegativeInteger(cursor.pinnedAtMs)
          ? 'pinned'
          : undefined,
      createdAt: firstMessage?.at ?? modifiedAt,
      lastSeenAt: toNonNegativeInteger(cursor.lastAgentCallAtMs),
    },
    records: [
      ...createRetractions(generatedIds),
      ...messages,
      ...readReports(directory, skip),
      ...(goal ? [goal] : []),
      ...(Object.values(state).includes(true) ? [{ kind: 'state' as const, id: stateId, ...state }] : []),
      ...queuedMessages,
      ...conversations,
    ],
    pairedUrl: toNonBlankString(toJsonObject(automation?.pairing).canonicalUrl),
  }
}
