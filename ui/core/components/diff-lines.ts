export interface DiffLine {
  /** `header` is any line outside a hunk, such as a file name. */
  kind: 'header' | 'hunk' | 'added' | 'removed' | 'context'
  /** Includes the leading sign. */
  text: string
  /** The line's number in each version of the file that has it. Absent without a valid hunk header. */
  oldNumber?: number
  newNumber?: number
}

const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/
const KINDS_BY_SIGN: Record<string, DiffLine['kind']> = { '+': 'added', '-': 'removed' }

/** Classifies each line of a unified diff, and omits none. A hunk's line counts distinguish a removed `-- x` from a header. */
export function parseDiffLines(diff: string): DiffLine[] {
  let oldLineCount = 0
  let newLineCount = 0
  let nextOldNumber = 0
  let nextNewNumber = 0

  function parseLine(text: string): DiffLine {
    if (text.startsWith('@@')) {
      const match = HUNK_HEADER.exec(text)
      nextOldNumber = Number(match?.[1])
      oldLineCount = match ? Number(match[2] ?? 1) : 0
      nextNewNumber = Number(match?.[3])
      newLineCount = match ? Number(match[4] ?? 1) : 0
      return { kind: 'hunk', text }
    }
    const isInHunk = oldLineCount > 0 || newLineCount > 0
    if (!isInHunk && /^(?:--- |\+\+\+ )/.test(text)) return { kind: 'header', text }
    if (!/^(?:[-+ ]|$)/.test(text)) return { kind: 'header', text }
    const line: DiffLine = { kind: KINDS_BY_SIGN[text.charAt(0)] ?? 'context', text }
    if (line.kind !== 'added' && oldLineCount-- > 0) line.oldNumber = nextOldNumber++
    if (line.kind !== 'removed' && newLineCount-- > 0) line.newNumber = nextNewNumber++
    return line
  }

  return diff.replace(/\n$/, '').split('\n').map(parseLine)
}

/** Whether `line` is Git's note that the preceding line has no line terminator. */
export const isNoNewlineNote = (line: DiffLine | undefined): boolean => !!line?.text.startsWith('\\')

/** Pairs the nth line of each run of removed lines with the nth added line after it. Maps each index to the other. */
export function pairChangedLines(lines: DiffLine[]): Map<number, number> {
  const pairs = new Map<number, number>()
  let removedIndexes: number[] = []
  let addedCount = 0
  for (const [index, line] of lines.entries()) {
    if (isNoNewlineNote(line)) continue
    if (line.kind === 'added') {
      const removedIndex = removedIndexes[addedCount++]
      if (removedIndex !== undefined) pairs.set(removedIndex, index).set(index, removedIndex)
      continue
    }
    if (line.kind !== 'removed' || addedCount > 0) {
      removedIndexes = []
      addedCount = 0
    }
    if (line.kind === 'removed') removedIndexes.push(index)
  }
  return pairs
}
