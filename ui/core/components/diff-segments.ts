// Syntax highlighting and word-level marks for diff lines. Both are computed on demand, so cost follows the lines shown.
import { diffWordsWithSpace } from 'diff'
import type { RootContent } from 'hast'
import { splitText } from '../markdown/chunks.ts'
import { loadHighlighter, MAX_CHUNK_CHARACTERS, MAX_LINE_CHARACTERS, type Highlighter } from '../markdown/highlight.ts'
import { pairChangedLines, type DiffLine } from './diff-lines.ts'

/** Bounds the time of one word diff, in inserted and deleted tokens. */
const MAX_WORD_EDITS = 60
const MAX_WORD_DIFF_CHARACTERS = 10_000
/** Two lines that share less than this fraction of the shorter one are unrelated, and get no marks. */
const MIN_SHARED_FRACTION = 0.4

export interface Segment {
  text: string
  className?: string
  /** The text differs from the paired line. */
  isChanged?: boolean
}

/** Returns the segments of the line at `index`. Their texts concatenate to the line without its sign. */
export type Segmenter = (index: number) => Segment[]

type Range = [start: number, end: number]

const getExtension = (path: string): string => /\.(\w+)\W*$/.exec(path)?.[1]?.toLowerCase() ?? ''

function flattenNodes(nodes: RootContent[], className?: string): Segment[] {
  return nodes.flatMap((node) => {
    if (node.type !== 'element') return node.type === 'text' ? [{ text: node.value, className }] : []
    return flattenNodes(node.children, (node.properties.className as string[]).join(' '))
  })
}

function splitIntoLines(segments: Segment[]): Segment[][] {
  const segmentLines: Segment[][] = [[]]
  for (const { text, className } of segments) {
    for (const [index, part] of text.split('\n').entries()) {
      if (index > 0) segmentLines.push([])
      if (part) segmentLines.at(-1)!.push({ text: part, className })
    }
  }
  return segmentLines
}

/** Returns the ranges of `text` that `otherText` lacks. `text` is the removed line if `isRemoved`. */
function findChangedRanges(text: string, otherText: string, isRemoved: boolean): Range[] {
  const [oldText, newText] = isRemoved ? [text, otherText] : [otherText, text]
  if (oldText.length + newText.length > MAX_WORD_DIFF_CHARACTERS) return []
  const ranges: Range[] = []
  let offset = 0
  let sharedLength = 0
  for (const { value, added, removed } of diffWordsWithSpace(oldText, newText, { maxEditLength: MAX_WORD_EDITS }) ??
    []) {
    if (isRemoved ? added : removed) continue
    const previousRange = ranges.at(-1)
    if (!added && !removed) sharedLength += value.trim().length
    // Changed words that only a space separates are one range.
    else if (previousRange && !text.slice(previousRange[1], offset).trim()) previousRange[1] = offset + value.length
    else ranges.push([offset, offset + value.length])
    offset += value.length
  }
  return sharedLength < MIN_SHARED_FRACTION * Math.min(oldText.trim().length, newText.trim().length) ? [] : ranges
}

/** Replaces the part of `segments` in each range with one changed segment. */
function markRanges(segments: Segment[], text: string, ranges: Range[]): Segment[] {
  function sliceSegments(start: number, end: number): Segment[] {
    let offset = 0
    return segments.flatMap((segment) => {
      const part = segment.text.slice(Math.max(start - offset, 0), Math.max(end - offset, 0))
      offset += segment.text.length
      return part ? [{ ...segment, text: part }] : []
    })
  }
  return [
    ...ranges.flatMap(([start, end], index) => [
      ...sliceSegments(ranges[index - 1]?.[1] ?? 0, start),
      { text: text.slice(start, end), isChanged: true },
    ]),
    ...sliceSegments(ranges.at(-1)?.[1] ?? 0, text.length),
  ]
}

interface Hunk {
  extension: string
  /** The indexes of the lines of each version. They are highlighted apart, so that a comment or string can span lines. */
  sides: [old: number[], new: number[]]
}

function listHunks(lines: DiffLine[], path: string | undefined): Hunk[] {
  let extension = getExtension(path ?? '')
  const hunks: Hunk[] = [{ extension, sides: [[], []] }]
  for (const [index, { kind, text }] of lines.entries()) {
    if (kind === 'header') {
      if (path === undefined && /^(?:---|\+\+\+) (?!\/dev\/null)/.test(text))
        extension = getExtension(text.split('\t')[0]!)
    } else if (kind === 'hunk') hunks.push({ extension, sides: [[], []] })
    else {
      if (kind !== 'added') hunks.at(-1)!.sides[0].push(index)
      if (kind !== 'removed') hunks.at(-1)!.sides[1].push(index)
    }
  }
  return hunks
}

/** `path` selects the grammar. Without it, each file header in `lines` does. */
export async function createSegmenter(lines: DiffLine[], path?: string): Promise<Segmenter> {
  const pairs = pairChangedLines(lines)
  const hunks = listHunks(lines, path)
  const getText = (index: number): string => lines[index]!.text.slice(1)
  const isOverlong = (index: number): boolean => getText(index).length > MAX_LINE_CHARACTERS
  const highlighters = new Map<string, Highlighter | undefined>()
  for (const extension of new Set(hunks.map((hunk) => hunk.extension))) {
    // If a grammar fails to load, its lines stay as plain text.
    highlighters.set(extension, await loadHighlighter(extension).catch(() => undefined))
  }

  /** By line index. A context line keeps the entry of the new version. */
  const syntaxGetters: (() => Segment[])[] = []
  for (const { extension, sides } of hunks) {
    const highlightChunk = highlighters.get(extension)
    if (!highlightChunk) continue
    for (const indexes of sides) {
      const source = indexes.map((index) => (isOverlong(index) ? '\n' : `${getText(index)}\n`)).join('')
      let start = 0
      for (const chunk of splitText(source, MAX_CHUNK_CHARACTERS)) {
        let segmentLines: Segment[][] | undefined
        const getSegmentLines = (): Segment[][] =>
          (segmentLines ??= splitIntoLines(flattenNodes(highlightChunk(chunk))))
        const lineCount = chunk.split('\n').length - 1
        for (let offset = 0; offset < lineCount; offset++)
          syntaxGetters[indexes[start + offset]!] = () => getSegmentLines()[offset]!
        start += lineCount
      }
    }
  }

  return (index) => {
    const text = getText(index)
    const segments = (isOverlong(index) ? undefined : syntaxGetters[index]?.()) ?? [{ text }]
    const pairedIndex = pairs.get(index)
    if (pairedIndex === undefined) return segments
    return markRanges(segments, text, findChangedRanges(text, getText(pairedIndex), lines[index]!.kind === 'removed'))
  }
}
