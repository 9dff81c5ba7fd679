// The layout of a diff or a file as rows, and the mapping between its lines and comments.
import type { ReviewComment } from '../../../plugins/contracts/index.ts'
import { pairChangedLines, type DiffLine } from '../../core/components/diff-lines.ts'

/** The `maxLength` of `ReviewComment.quote`. */
const MAX_QUOTE_CHARACTERS = 20_000

export type Side = ReviewComment['side']
export type LineRange = Pick<ReviewComment, 'side' | 'startLine' | 'endLine' | 'quote'>

/** The line index of each cell: one for a full-width row, or the old and the new version side by side. */
export type Row = [number] | [number | undefined, number | undefined]

export const getLineNumber = (line: DiffLine | undefined, side: Side): number | undefined =>
  side === 'old' ? line?.oldNumber : line?.newNumber

/** Omits file headers. */
export function buildRows(lines: DiffLine[], isSplit: boolean): Row[] {
  const pairs = pairChangedLines(isSplit ? lines : [])
  return lines.flatMap<Row>(({ kind }, index) => {
    if (kind === 'header') return []
    if (kind === 'hunk' || !isSplit) return [[index]]
    if (kind === 'context') return [[index, index]]
    if (kind === 'removed') return [[index, pairs.get(index)]]
    return pairs.has(index) ? [] : [[undefined, index]]
  })
}

/** Returns the lines of `side` from `startLine` to `endLine`, or `undefined` if `lines` lacks any of them. */
function getLineRange(lines: DiffLine[], side: Side, startLine: number, endLine: number): LineRange | undefined {
  const quotedLines = lines.filter((line) => {
    const lineNumber = getLineNumber(line, side) ?? 0
    return lineNumber >= startLine && lineNumber <= endLine
  })
  if (quotedLines.length !== endLine - startLine + 1) return undefined
  const quote = quotedLines.map(({ text }) => text.slice(1).replace(/\r$/, '')).join('\n')
  return { side, startLine, endLine, quote: quote.slice(0, MAX_QUOTE_CHARACTERS).toWellFormed() }
}

/**
 * Returns the selection after a tap on `line`. A tap outside `selection` extends it, if the lines in between are
 * shown. Any other tap selects that line alone.
 */
export function selectLine(lines: DiffLine[], line: DiffLine, selection?: LineRange): LineRange {
  const lineNumber = selection && getLineNumber(line, selection.side)
  if (selection && lineNumber && (lineNumber < selection.startLine || lineNumber > selection.endLine)) {
    const { side, startLine, endLine } = selection
    const range = getLineRange(lines, side, Math.min(startLine, lineNumber), Math.max(endLine, lineNumber))
    if (range) return range
  }
  const side = line.kind === 'removed' ? 'old' : 'new'
  return getLineRange(lines, side, getLineNumber(line, side)!, getLineNumber(line, side)!)!
}

/** Returns the index of the nearest line that equals the last line of `quote`, since the file may have changed. */
export function findQuotedLine(lines: DiffLine[], { side, startLine, quote }: LineRange): number | undefined {
  const quotedLines = quote.split('\n')
  const expectedText = quotedLines.at(-1)!
  const expectedNumber = startLine + quotedLines.length - 1
  const isTruncated = quote.length === MAX_QUOTE_CHARACTERS
  let nearestMatch: { index: number; distance: number } | undefined
  for (const [index, line] of lines.entries()) {
    const distance = Math.abs((getLineNumber(line, side) ?? Infinity) - expectedNumber)
    if (distance >= (nearestMatch?.distance ?? Infinity)) continue
    const text = line.text.slice(1).replace(/\r$/, '')
    if (isTruncated ? text.startsWith(expectedText) : text === expectedText) nearestMatch = { index, distance }
  }
  return nearestMatch?.index
}
