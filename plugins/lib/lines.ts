// The only line reader. `node:readline` also ends a line at CR, U+2028 and U+2029, and buffers without a limit.
import { createUtf8Decoder } from './text.ts'

const DEFAULT_MAX_LINE_LENGTH = 32 * 1024 * 1024

export interface ReadLinesOptions {
  /** In UTF-16 code units, without the LF. */
  maxLength?: number
  /** Called once for each line over `maxLength`, which is skipped. The default throws a `RangeError`. */
  onOverflow?: (maxLength: number) => void
}

function throwOverflowError(maxLength: number): never {
  throw new RangeError(`a line exceeds the limit of ${maxLength} characters`)
}

async function* decodeChunks(source: AsyncIterable<Uint8Array | string>): AsyncGenerator<string> {
  const decoder = createUtf8Decoder()
  for await (const chunk of source) yield typeof chunk === 'string' ? chunk : decoder.decode(chunk, { stream: true })
  yield decoder.decode()
}

const removeTrailingCr = (line: string): string => (line.endsWith('\r') ? line.slice(0, -1) : line)

/** Yields the lines of a UTF-8 stream without their LF or CRLF, empty ones included. The last line needs no LF. */
export async function* readLines(
  source: AsyncIterable<Uint8Array | string>,
  { maxLength = DEFAULT_MAX_LINE_LENGTH, onOverflow = throwOverflowError }: ReadLinesOptions = {},
): AsyncGenerator<string> {
  let line = ''
  let isSkipping = false
  for await (const chunk of decodeChunks(source)) {
    for (const [index, segment] of chunk.split('\n').entries()) {
      if (index > 0) {
        if (!isSkipping) yield removeTrailingCr(line)
        line = ''
        isSkipping = false
      }
      if (isSkipping) continue
      line += segment
      if (line.length > maxLength) {
        line = ''
        isSkipping = true
        onOverflow(maxLength)
      }
    }
  }
  if (line) yield removeTrailingCr(line)
}
