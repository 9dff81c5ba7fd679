// Converts transcript entries to import records, with their timestamps, files and receipts.
import type { ImportRecord, Receipt } from '../../../contracts/index.ts'
import type { AttachmentReader, SourceFile } from './attachments.ts'
import type { TranscriptEntry } from './chat-file.ts'
import { toJsonObject, toNonNegativeInteger, toNonBlankString, type JsonObject } from './files.ts'

export type SourceRecord = ImportRecord & { files?: SourceFile[] }

const MAX_MESSAGE_BYTES = 1024 * 1024

/** Splits a message over `MAX_MESSAGE_BYTES`, which Codexify allowed. */
export function splitMessage(text: string): string[] {
  if (Buffer.byteLength(text) <= MAX_MESSAGE_BYTES) return [text]
  return text.match(/[^]{1,250000}/gu)!
}

export function buildGoalEventEntries(events: unknown[]): TranscriptEntry[] {
  return events.map(toJsonObject).map(({ id, markdown, report, blocked, offset, created_at_ms }, index) => ({
    id: `goal-event:${(toNonBlankString(id) ?? String(index)).slice(0, 150)}`,
    role: 'agent',
    label: blocked ? 'Goal blocked' : 'Goal completed',
    text: toNonBlankString(report) ?? toNonBlankString(markdown) ?? 'The agent gave no summary.',
    at: toNonNegativeInteger(created_at_ms),
    endOffset: toNonNegativeInteger(offset) ?? Infinity,
  }))
}

export function buildMessageRecords(
  entries: TranscriptEntry[],
  { cursor, modifiedAt, attachments }: { cursor: JsonObject; modifiedAt: number; attachments: AttachmentReader },
): SourceRecord[] {
  // An agent's write acknowledges all earlier messages, so its last one is the best estimate of a missing cursor.
  const readOffset =
    toNonNegativeInteger(cursor.offset) ??
    entries.findLast(({ role, label }) => role === 'agent' && !label)?.endOffset ??
    0
  const deliveredOffset = toNonNegativeInteger(cursor.deliveredThrough) ?? 0
  const ownerReadOffset = toNonNegativeInteger(cursor.ownerReadThrough) ?? 0

  function getReceipt({ endOffset, isUntrusted }: TranscriptEntry): Receipt {
    if (isUntrusted || endOffset <= readOffset) return 'acknowledged'
    return endOffset <= deliveredOffset ? 'delivered' : 'saved'
  }

  let previousTimestamp = entries.find(({ at }) => at !== undefined)?.at ?? modifiedAt

  return entries.flatMap((entry) => {
    const { id, role, label, at = previousTimestamp, endOffset } = entry
    previousTimestamp = at
    const { text, files } =
      role === 'user' ? attachments.resolveMessage(id, entry.text) : { text: entry.text, files: [] }
    const readState = role === 'user' ? { receipt: getReceipt(entry) } : { isUnread: endOffset > ownerReadOffset }
    return splitMessage(text).map((part, index): SourceRecord => ({
      kind: 'message',
      id: index > 0 ? `${id}#${index + 1}` : id,
      role,
      label,
      at,
      text: part,
      files: index > 0 ? [] : files,
      ...readState,
    }))
  })
}
