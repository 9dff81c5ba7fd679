// oxlint-disable no-control-regex
import stripAnsi from 'strip-ansi'

/** A carriage return that may precede a line feed, or the start of an escape sequence. */
const INCOMPLETE_SUFFIX = /(?:\r|\x1b(?:\[[0-?]{0,64}|\][^\x07\x1b\n]{0,2000}\x1b?|[()])?)$/
const MAX_SUFFIX_LENGTH = 2004
const CONTROL_CHARACTERS = /[\x00-\x08\x0b-\x1f\x7f]/g

/** Removes escape sequences and control characters. A carriage return, as in a progress bar, becomes a line feed. */
export const stripTerminalCodes = (text: string): string =>
  stripAnsi(text).replace(/\r\n?/g, '\n').replace(CONTROL_CHARACTERS, '')

/** As `stripTerminalCodes`, for a chunk of a stream. Prepend `remainder` to the next chunk. */
export function stripTerminalChunk(chunk: string): { text: string; remainder: string } {
  const remainder = INCOMPLETE_SUFFIX.exec(chunk.slice(-MAX_SUFFIX_LENGTH))?.[0] ?? ''
  return { text: stripTerminalCodes(chunk.slice(0, chunk.length - remainder.length)), remainder }
}
