// Parses the JSON Lines files in which agents store their sessions. Time and memory do not depend on a file's size.
import { createReadStream } from 'node:fs'
import { stat } from 'node:fs/promises'
import { readLines } from './lines.ts'

const HISTORY_BYTES = 16 * 1024 * 1024
const MAX_RECORD_LENGTH = 4 * 1024 * 1024
const LINE_FEED = 10

/** Returns `undefined` for a damaged line. */
function parseRecord(line: string): any {
  try {
    return JSON.parse(line) ?? undefined
  } catch {
    return undefined
  }
}

/** Parses only the lines of `bytes` that contain `marker`. Omits those that are damaged or cut off. */
export function* findRecords<Record>(bytes: Buffer, marker: string): Generator<Record> {
  for (let index = bytes.indexOf(marker); index >= 0;) {
    const lineFeedIndex = bytes.indexOf(LINE_FEED, index)
    const end = lineFeedIndex < 0 ? bytes.length : lineFeedIndex
    const record = parseRecord(bytes.toString('utf8', bytes.lastIndexOf(LINE_FEED, index) + 1, end))
    if (record) yield record
    index = bytes.indexOf(marker, end)
  }
}

/** The value of the first field `name` in `bytes`, if it is a string. Its line may be cut off. */
export function findStringField(bytes: Buffer, name: string): string | undefined {
  const index = bytes.indexOf(`"${name}":`)
  if (index < 0) return undefined
  let end = bytes.indexOf('"', index + name.length + 3)
  const start = end
  if (start < 0 || bytes.toString('latin1', index + name.length + 3, start).trim()) return undefined
  for (end++; end < bytes.length && bytes[end] !== 0x22; end++) if (bytes[end] === 0x5c) end++
  return parseRecord(bytes.toString('utf8', start, end + 1))
}

/** Yields the records of the last 16 MiB of `path` whose line matches `pattern`. */
export async function* readLatestRecords<Record>(path: string, pattern: RegExp): AsyncGenerator<Record> {
  const { size } = await stat(path)
  const stream = createReadStream(path, { start: Math.max(0, size - HISTORY_BYTES), end: size })
  for await (const line of readLines(stream, { maxLength: MAX_RECORD_LENGTH, onOverflow() {} })) {
    const record = pattern.test(line) && parseRecord(line)
    if (record) yield record
  }
}
