// Searches the text of files. It reads synchronously, because a promise for each system call costs several times as
// much as the search of a small file, and yields to other requests at short intervals.
import { closeSync, openSync, readSync } from 'node:fs'
import { setImmediate } from 'node:timers/promises'
import { createTextDecoder, type ChunkDecoder } from '../../lib/text.ts'

const CHUNK_BYTES = 64 * 1024
const TIME_SLICE_MS = 2

/** Resolves with whether the text file at `path` contains all `words`, which must be lower-case. */
export type ContainsWords = (path: string, words: string[]) => Promise<boolean>

/** The returned function must not be called concurrently. */
export function createTextSearch(): ContainsWords {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES)
  let sliceEnd = performance.now() + TIME_SLICE_MS

  async function readChunk(descriptor: number): Promise<Buffer> {
    if (performance.now() > sliceEnd) {
      await setImmediate()
      sliceEnd = performance.now() + TIME_SLICE_MS
    }
    return buffer.subarray(0, readSync(descriptor, buffer))
  }

  return async (path, words) => {
    const overlapLength = Math.max(...words.map(({ length }) => length))
    let missingWords = words
    let decoder: ChunkDecoder | undefined
    let searchWindow = ''
    using stack = new DisposableStack()
    const descriptor = stack.adopt(openSync(path, 'r'), closeSync)
    while (missingWords.length > 0) {
      const chunk = await readChunk(descriptor)
      if (chunk.length === 0) return false
      decoder ??= createTextDecoder(chunk)
      searchWindow =
        searchWindow.slice(-overlapLength) + decoder.decode(chunk, { stream: true }).normalize().toLowerCase()
      missingWords = missingWords.filter((word) => !searchWindow.includes(word))
    }
    return true
  }
}
