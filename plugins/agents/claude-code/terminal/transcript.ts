// Reads the rows that Claude Code appends to a conversation's transcript.
import { createReadStream, globSync, statSync, watch, type FSWatcher } from 'node:fs'
import { join } from 'node:path'
import { readLines } from '../../../lib/lines.ts'
import { readLatestRecords } from '../../../lib/session-records.ts'
import { getConfigDirectory } from '../settings.ts'

/** A longer row, such as an image, is skipped. */
const MAX_ROW_LENGTH = 4 * 1024 * 1024
const SESSION_ID_PATTERN = /^[\w-]+$/

export interface TranscriptFollower {
  /** Starts following the file if it did not exist before. */
  retry(): void
  close(): void
}

function findTranscript(sessionId: string): string | undefined {
  if (!SESSION_ID_PATTERN.test(sessionId)) return undefined
  const directory = join(getConfigDirectory(), 'projects')
  const [path] = globSync(`*/${sessionId}.jsonl`, { cwd: directory })
  return path && join(directory, path)
}

/** The latest of the existing rows that match `pattern`. Empty if the transcript cannot be read. */
export async function readLatestRows<Row>(sessionId: string, pattern: RegExp): Promise<Row[]> {
  const path = findTranscript(sessionId)
  return path ? Array.fromAsync(readLatestRecords<Row>(path, pattern)).catch(() => []) : []
}

/** Passes each new row to `onRow`. A row that is not JSON, or for which `onRow` throws, is skipped. */
export function followTranscript(sessionId: string, onRow: (row: unknown) => void): TranscriptFollower {
  let watcher: FSWatcher | undefined
  let isClosed = false
  let hasExisted = false
  let change = Promise.withResolvers<void>()

  /** Ends on `close` only, so that a row that is split over two writes stays one line. */
  async function* readAppendedChunks(path: string, position: number): AsyncGenerator<Buffer> {
    while (!isClosed) {
      change = Promise.withResolvers<void>()
      const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0
      if (size > position) yield* createReadStream(path, { start: position, end: size - 1 })
      position = size
      await change.promise
    }
  }

  async function readRows(path: string, position: number): Promise<void> {
    const options = { maxLength: MAX_ROW_LENGTH, onOverflow() {} }
    for await (const line of readLines(readAppendedChunks(path, position), options)) {
      try {
        onRow(JSON.parse(line))
      } catch {
        // The format is not documented, and one row must not end the timeline.
      }
    }
  }

  function stopWatching(): void {
    watcher?.close()
    watcher = undefined
  }

  function startWatching(isNewFile: boolean): void {
    if (watcher || isClosed) return
    try {
      const path = findTranscript(sessionId)
      if (!path) return
      const position = isNewFile ? 0 : statSync(path).size
      watcher = watch(path, { persistent: false }, () => change.resolve()).on('error', stopWatching)
      hasExisted = true
      readRows(path, position).catch(stopWatching)
    } catch {
      // The file was removed after it was found.
    }
  }

  startWatching(false)
  return {
    retry: () => startWatching(!hasExisted),
    close() {
      isClosed = true
      stopWatching()
      change.resolve()
    },
  }
}
