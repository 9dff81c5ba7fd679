// Lists an agent's session files, and caches the summary of each until the file changes.
import { closeSync, openSync, readSync, statSync } from 'node:fs'
import { setImmediate } from 'node:timers/promises'
import type { StoredSession } from '../contracts/index.ts'

const MAX_WINDOW_BYTES = 1024 * 1024
const MAX_BLOCKING_MS = 10

/** Each result is valid until the next call. `byteCount` is limited to 1 MiB. */
export interface SessionFile {
  path: string
  readHead(byteCount: number): Buffer
  readTail(byteCount: number): Buffer
}

export type SessionSummary = Omit<StoredSession, 'updatedAt'>

type Summarizer = (file: SessionFile) => SessionSummary | undefined

export interface SessionFileIndex {
  /** Reads only the files that have changed since the last call. Omits any for which `summarize` throws. */
  listSessions(paths: string[], summarize: Summarizer): Promise<StoredSession[]>
  /** The file of a session that the last call listed. */
  getPath(sessionId: string): string | undefined
}

export function createSessionFileIndex(): SessionFileIndex {
  type Entry = { version: string; session: StoredSession | undefined }
  let entriesByPath = new Map<string, Entry>()

  // Synchronous, because a thread pool round trip for each call would take several times as long.
  function readEntry(path: string, buffer: Buffer, summarize: Summarizer): Entry | undefined {
    let descriptor: number | undefined
    try {
      const stats = statSync(path)
      const version = `${stats.size} ${stats.mtimeMs}`
      const cachedEntry = entriesByPath.get(path)
      if (cachedEntry?.version === version) return cachedEntry
      if (!stats.isFile()) return undefined
      function readRange(byteCount: number, position: number): Buffer {
        descriptor ??= openSync(path, 'r')
        return buffer.subarray(0, readSync(descriptor, buffer, 0, Math.min(byteCount, buffer.length), position))
      }
      const summary = summarize({
        path,
        readHead: (byteCount) => readRange(byteCount, 0),
        readTail: (byteCount) => readRange(byteCount, Math.max(0, stats.size - Math.min(byteCount, buffer.length))),
      })
      return { version, session: summary && { ...summary, updatedAt: Math.floor(stats.mtimeMs) } }
    } catch {
      return undefined
    } finally {
      if (descriptor !== undefined) closeSync(descriptor)
    }
  }

  return {
    async listSessions(paths, summarize) {
      const buffer = Buffer.allocUnsafe(MAX_WINDOW_BYTES)
      const entries = new Map<string, Entry>()
      let yieldAt = performance.now() + MAX_BLOCKING_MS
      for (const path of paths) {
        const entry = readEntry(path, buffer, summarize)
        if (entry) entries.set(path, entry)
        if (performance.now() < yieldAt) continue
        await setImmediate()
        yieldAt = performance.now() + MAX_BLOCKING_MS
      }
      entriesByPath = entries
      return [...entries.values()].map(({ session }) => session).filter((session) => session !== undefined)
    },
    getPath: (sessionId) =>
      [...entriesByPath]
        .filter(([, { session }]) => session?.sessionId === sessionId)
        .sort(([, first], [, second]) => second.session!.updatedAt! - first.session!.updatedAt!)[0]?.[0],
  }
}
