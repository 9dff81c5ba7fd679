// Type detection and text decoding. Both use a file's bytes, never its name.
import { createReadStream, openAsBlob } from 'node:fs'
import { buffer } from 'node:stream/consumers'
import { createTextDecoder } from '../../lib/text.ts'

export const TEXT_MIME_TYPE = 'text/plain'
export const UNKNOWN_MIME_TYPE = 'application/octet-stream'
const SAMPLE_BYTES = 8192

const readHead = (path: string, maxBytes: number): Promise<Buffer> =>
  buffer(createReadStream(path, { end: maxBytes - 1 }))

/** Tolerates some control and replacement characters: logs contain ANSI escapes, and legacy files invalid UTF-8. */
const isProbablyText = (sample: string): boolean =>
  !sample.includes('\0') && (sample.match(/[^\P{Cc}\s]|\uFFFD/gu)?.length ?? 0) < sample.length / 4

/** All text, including HTML and SVG, is `text/plain`, so that no browser executes it. */
export async function detectFileType(path: string): Promise<{ mimeType: string; extension?: string }> {
  const head = await readHead(path, SAMPLE_BYTES)
  const sample = createTextDecoder(head).decode(head)
  // Text is checked first, or a text file that starts with "BM" or "GIF" would be detected as an image.
  if (isProbablyText(sample) && !sample.startsWith('%PDF')) return { mimeType: TEXT_MIME_TYPE }
  // `fileTypeFromFile` dynamically imports a package that the bundle would omit.
  const { fileTypeFromBlob } = await import('file-type')
  const fileType = await fileTypeFromBlob(await openAsBlob(path)).catch(() => undefined)
  return { mimeType: fileType?.mime ?? UNKNOWN_MIME_TYPE, extension: fileType?.ext }
}

export async function readText(path: string, maxBytes: number): Promise<string> {
  const head = await readHead(path, maxBytes)
  // Streaming mode omits a multi-byte character that is truncated at `maxBytes`.
  return createTextDecoder(head).decode(head, { stream: true })
}
