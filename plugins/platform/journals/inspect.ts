import { createReadStream } from 'node:fs'
import type { FileMirrorEntry } from '../../contracts/index.ts'
import { readLines } from '../../lib/lines.ts'
import { createUtf8Decoder } from '../../lib/text.ts'
import { compareWithEntries, type Comparison } from './compare.ts'

/** Longer than any line of an entry. */
const MAX_LINE_LENGTH = 4 * 1024 * 1024
const LF = 0x0a

export interface FileInspection {
  /** The `text` of an `appended` comparison has complete lines only, and may be empty. */
  comparison: Comparison
  /** The appended bytes after the last LF. */
  pendingLine: Buffer
}

/** Compares the file at `path` with the entries that it should contain. */
export async function inspectFile(path: string, entries: AsyncIterator<FileMirrorEntry>): Promise<FileInspection> {
  const input = createReadStream(path)
  let lastLine: Buffer = Buffer.alloc(0)

  // The decoder is never flushed: a character that a crash truncated at the end of the file is not an edit.
  async function* decodeChunks(): AsyncGenerator<string> {
    const decoder = createUtf8Decoder()
    for await (const chunk of input as AsyncIterable<Buffer>) {
      const newlineIndex = chunk.lastIndexOf(LF)
      lastLine = newlineIndex < 0 ? Buffer.concat([lastLine, chunk]) : chunk.subarray(newlineIndex + 1)
      yield decoder.decode(chunk, { stream: true })
    }
  }

  // Editors convert a message's lone CR to LF, so the comparison treats the two alike.
  async function* splitLines(): AsyncGenerator<string> {
    for await (const line of readLines(decodeChunks(), { maxLength: MAX_LINE_LENGTH })) yield* line.split('\r')
  }

  const emptyBuffer = Buffer.alloc(0)
  try {
    const comparison = await compareWithEntries(splitLines(), entries)
    if (comparison.kind !== 'appended') return { comparison, pendingLine: emptyBuffer }
    const pendingText = createUtf8Decoder().decode(lastLine, { stream: true })
    const completeLength = Math.max(0, comparison.text.length - pendingText.trimEnd().length)
    return {
      comparison: { ...comparison, text: comparison.text.slice(0, completeLength).trimEnd() },
      pendingLine: lastLine,
    }
  } catch (error) {
    if (error instanceof RangeError) return { comparison: { kind: 'edited' }, pendingLine: emptyBuffer }
    throw error
  } finally {
    input.destroy()
  }
}
