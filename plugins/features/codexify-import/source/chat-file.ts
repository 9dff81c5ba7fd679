// Parses CHAT.md: a preamble, then records between marker lines, with text that the owner typed between them.
import { isUtf8 } from 'node:buffer'
import { createUtf8Decoder, decodeText } from '../../../lib/text.ts'
import { toNonNegativeInteger, type SkipReporter } from './files.ts'

export interface TranscriptEntry {
  id: string
  role: 'user' | 'agent' | 'warning'
  text: string
  at?: number
  label?: string
  /** The byte offset of the entry's end, which is compared with the read cursors. */
  endOffset: number
  /** The entry follows a corrupt record, so it could be a quotation inside an agent's message. */
  isUntrusted?: boolean
}

const PREAMBLE = /^# Codexify Chat[ \t]*\n+(?:(?!<!-- codexify-).+\n?){0,2}/
const MARKER =
  /^<!-- codexify-(agent|user|warning)-message:v1:(start|end) id="([^"\n]{1,150})"((?: \w+="[^"\n]*")*) -->[ \t]*$/gm
const HEADING = /^\n+## (?:Agent|User|Warning)[ \t]*\n\n?/i

interface Marker {
  role: TranscriptEntry['role']
  id: string
  attributes: string
  startOffset: number
  endOffset: number
  /** For a start marker, the index of the next end marker with the same role and id. */
  endMarkerIndex?: number
  isStart: boolean
}

/** Restores UTF-8 and LF line endings if an editor has changed them, so that the stored byte offsets apply. */
function normalizeEncoding(bytes: Buffer): Buffer {
  if (bytes.subarray(0, 16).toString() === '# Codexify Chat\n') return bytes
  const text = decodeText(bytes)
  return Buffer.from(/^.*\r/.test(text) ? text.replaceAll(/\r\n?/g, '\n') : text)
}

function findMarkers(content: string): Marker[] {
  const markers = [...content.matchAll(MARKER)].map(({ 0: line, 1: role, 2: edge, 3: id, 4: attributes, index }) => ({
    role,
    id,
    attributes,
    startOffset: index,
    endOffset: index + line.length,
    isStart: edge === 'start',
  })) as Marker[]
  const endMarkerIndexes = new Map<string, number>()
  for (let index = markers.length - 1; index >= 0; index--) {
    const marker = markers[index]!
    if (marker.isStart) marker.endMarkerIndex = endMarkerIndexes.get(marker.role + marker.id)
    else endMarkerIndexes.set(marker.role + marker.id, index)
  }
  return markers
}

/** Whether `gap` contains an unmatched or truncated marker, or the NUL bytes that a crash leaves. */
function isCorruptGap(gap: string): boolean {
  const lastLine = gap.slice(gap.lastIndexOf('\n') + 1)
  return /<!-- codexify-|-message:v1:|\0/.test(gap) || (lastLine !== '' && '<!-- codexify-'.startsWith(lastLine))
}

function getTimestamp({ role, id, attributes }: Marker): number | undefined {
  const microseconds = role === 'user' ? undefined : /^(\d{16})-\d+$/.exec(id)?.[1]
  return toNonNegativeInteger(/ created_at_ms="(\d+)"/.exec(attributes)?.[1] ?? microseconds?.slice(0, -3))
}

/** `readOffset` is the agent's read cursor, which may be inside text that the owner typed between records. */
export function parseChatFile(rawBytes: Buffer, readOffset: number, skip: SkipReporter): TranscriptEntry[] {
  const bytes = normalizeEncoding(rawBytes)
  // Latin-1 maps each byte to one character, so a string index is a byte offset.
  const content = bytes.toString('latin1')
  const markers = findMarkers(content)
  const entries: TranscriptEntry[] = []
  const countsById = new Map<string, number>()
  let position = PREAMBLE.exec(content)?.[0].length ?? 0
  let isUntrusted = false
  if (position === 0 && markers.length === 0) throw new Error('CHAT.md is not a Codexify chat')
  if (!isUtf8(bytes) || (rawBytes !== bytes && !isUtf8(rawBytes) && bytes.includes('\uFFFD'))) {
    skip('CHAT.md: some bytes are not UTF-8, and now read as \uFFFD')
  }

  function addEntry(entry: TranscriptEntry): void {
    const occurrence = (countsById.get(entry.id) ?? 0) + 1
    countsById.set(entry.id, occurrence)
    entries.push({
      ...entry,
      id: occurrence > 1 ? `${entry.id}~${occurrence}` : entry.id,
      ...(isUntrusted && { isUntrusted }),
    })
  }

  function addUnmarkedText(
    startOffset: number,
    endOffset: number,
    entry: Pick<TranscriptEntry, 'role' | 'label'>,
  ): void {
    const text = createUtf8Decoder()
      .decode(bytes.subarray(startOffset, endOffset))
      .replaceAll('\r\n', '\n')
      .replace(/^\s*\n/, '')
      .trimEnd()
    let trimmedEnd = endOffset
    while (trimmedEnd > startOffset && ' \t\r\n'.includes(content[trimmedEnd - 1]!)) trimmedEnd--
    // The id contains the end offset, so that text that has grown since the last import is imported as new.
    if (text) addEntry({ id: `text-${trimmedEnd}`, text, endOffset: trimmedEnd, ...entry })
  }

  function addGap(startOffset: number, endOffset: number): void {
    const gap = content.slice(startOffset, endOffset)
    // A fragment of a corrupt record must not be attributed to the owner.
    if (isCorruptGap(gap) || (startOffset === 0 && /\S/.test(gap))) {
      skip(
        `CHAT.md: damaged after byte ${startOffset}; that part is kept as a warning, and what follows as history only`,
      )
      isUntrusted = true
      return addUnmarkedText(startOffset, endOffset, { role: 'warning', label: 'Damaged record' })
    }
    const splitOffset = Math.min(Math.max(readOffset, startOffset), endOffset)
    addUnmarkedText(startOffset, splitOffset, { role: 'user' })
    addUnmarkedText(splitOffset, endOffset, { role: 'user' })
  }

  for (let index = 0; index < markers.length; index++) {
    const startMarker = markers[index]!
    if (startMarker.endMarkerIndex === undefined) continue
    const endMarker = markers[startMarker.endMarkerIndex]!
    if (startMarker.startOffset < readOffset && readOffset < endMarker.endOffset)
      skip('CHAT.md: it was edited, so the read position may be wrong')
    addGap(position, startMarker.startOffset)
    const text = createUtf8Decoder()
      .decode(bytes.subarray(startMarker.endOffset, endMarker.startOffset))
      .replace(HEADING, '')
      .replace(/\n?\n$/, '')
    addEntry({
      id: startMarker.id,
      role: startMarker.role,
      text,
      at: getTimestamp(startMarker),
      endOffset: endMarker.endOffset,
    })
    position = endMarker.endOffset
    index = startMarker.endMarkerIndex
  }
  addGap(position, content.length)
  return entries
}
