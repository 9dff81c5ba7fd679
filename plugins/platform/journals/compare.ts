import type { FileMirrorEntry } from '../../contracts/index.ts'

/** Exceeds the maximum length of a message. */
const MAX_TAIL_CHARACTERS = 1024 * 1024

/** The result of comparing an externally modified file with its expected entries. */
export type Comparison =
  /** The entries up to `lastEntryNumber`, and possibly a prefix of the next one, as a crash leaves it. */
  | { kind: 'behind'; lastEntryNumber: number }
  /** The entries up to `lastEntryNumber`, then `text` from the owner, whose editor may have had a stale copy. */
  | { kind: 'appended'; lastEntryNumber: number; text: string }
  | { kind: 'edited' }

// Ignores line endings, trailing whitespace and blank lines, which editors normalise automatically.
const listSignificantLines = (text: string): string[] =>
  text
    .split(/\r\n?|\n/)
    .map((line) => line.trimEnd())
    .filter(Boolean)

/** Entry 0 of `expectedEntries` is the header. Both inputs are streamed, because a chat may not fit in memory. */
export async function compareWithEntries(
  lines: AsyncIterable<string>,
  expectedEntries: AsyncIterator<FileMirrorEntry>,
): Promise<Comparison> {
  const readNextEntry = async (): Promise<FileMirrorEntry | undefined> => (await expectedEntries.next()).value
  let entry = await readNextEntry()
  let expectedLines = listSignificantLines(entry?.text ?? '')
  let lastEntryNumber = -1
  /** The lines after the last complete entry. */
  let tail: string[] = []
  let matchedLineCount = 0
  let unmatchedLength = 0

  for await (const line of lines) {
    const trimmedLine = (lastEntryNumber < 0 ? line.replace(/^\uFEFF/, '') : line).trimEnd()
    tail.push(line)
    if (unmatchedLength > 0 || (trimmedLine && trimmedLine !== expectedLines[matchedLineCount]))
      unmatchedLength += line.length + 1
    else if (trimmedLine && ++matchedLineCount === expectedLines.length) {
      lastEntryNumber = entry!.number
      entry = await readNextEntry()
      expectedLines = listSignificantLines(entry?.text ?? '')
      tail = []
      matchedLineCount = 0
    }
    if (unmatchedLength > MAX_TAIL_CHARACTERS) return { kind: 'edited' }
  }

  const text = tail
    .join('\n')
    .replace(/^\s*\n/, '')
    .trimEnd()
  if (expectedLines.join('\n').startsWith(listSignificantLines(text).join('\n')))
    return { kind: 'behind', lastEntryNumber }
  // NUL and U+FFFD indicate an encoding other than UTF-8, which would reach the agent garbled.
  if (lastEntryNumber < 0 || text.includes('\0') || text.includes('\uFFFD')) return { kind: 'edited' }

  // A fragment of a later entry must not be sent as the owner's message.
  const tailLines = new Set(listSignificantLines(text))
  for (; entry; entry = await readNextEntry()) {
    const entryLines = listSignificantLines(entry.text)
    if (tailLines.has(entryLines[0]!) || tailLines.has(entryLines.at(-1)!)) return { kind: 'edited' }
  }
  return { kind: 'appended', lastEntryNumber, text }
}
