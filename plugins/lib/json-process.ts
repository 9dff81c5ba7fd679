import type { Readable, Writable } from 'node:stream'
import type { JsonProcess } from '../contracts/index.ts'
import { readLines, type ReadLinesOptions } from './lines.ts'

/** An agent echoes a prompt as one line, with its images in Base64. */
const DEFAULT_MAX_LINE_LENGTH = 64 * 1024 * 1024

function parseObject(line: string): object | undefined {
  if (!line.trimStart().startsWith('{')) return undefined
  try {
    return JSON.parse(line)
  } catch {
    return undefined
  }
}

/** Exchanges one JSON object per line with a child process. A line over `maxLength` is skipped. */
export function createJsonProcess(
  stdin: Writable,
  stdout: Readable,
  { maxLength = DEFAULT_MAX_LINE_LENGTH, onOverflow = () => {} }: ReadLinesOptions = {},
): JsonProcess {
  async function* readMessages(): AsyncGenerator<object> {
    for await (const line of readLines(stdout, { maxLength, onOverflow })) {
      const message = parseObject(line)
      if (message) yield message
    }
  }
  // Ignore EPIPE: the end of `messages` reports the exit.
  stdin.on('error', () => {})
  return {
    send(message) {
      if (stdin.writable) stdin.write(`${JSON.stringify(message)}\n`)
    },
    messages: readMessages(),
  }
}
