import { createPatch } from 'diff'
import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { parseDiffLines } from '../../../ui/core/components/diff-lines.ts'
import { createSegmenter } from '../../../ui/core/components/diff-segments.ts'
import { buildRows, findQuotedLine, selectLine } from '../../../ui/features/changes/code-rows.ts'
import { findFileReferences } from '../../../ui/features/changes/file-references.ts'

const parseChange = (oldText, newText, path = 'a.ts') => parseDiffLines(createPatch(path, oldText, newText))
const isCode = ({ kind }) => kind !== 'header' && kind !== 'hunk'
const findLine = (lines, text) => lines.find((line) => line.text === text)

const token = fc.constantFrom(
  'const',
  ' ',
  'a',
  'b',
  '"',
  '`',
  '/*',
  '*/',
  '\r',
  '-- ',
  '++ ',
  '日本',
  '😀',
  'x'.repeat(300),
)
const fileText = fc
  .array(
    fc.array(token, { maxLength: 6 }).map((tokens) => tokens.join('')),
    { maxLength: 40, size: 'max' },
  )
  .map((lines) => lines.join('\n'))

describe('a diff of any two files', () => {
  const checkProperty = (check) => fc.assert(fc.asyncProperty(fileText, fileText, check), { seed: 19, numRuns: 40 })

  it('numbers each line as in its file, and shows it once on each side', () =>
    checkProperty(async (oldText, newText) => {
      const lines = parseChange(oldText, newText)
      const rows = buildRows(lines, true).filter((row) => row.length === 2)
      for (const [column, [text, field]] of [
        [oldText, 'oldNumber'],
        [newText, 'newNumber'],
      ].entries()) {
        const shownLines = rows.flatMap((row) => lines[row[column]] ?? [])
        expect(shownLines).toEqual(lines.filter((line) => line[field]))
        for (const line of shownLines) expect(line.text.slice(1)).toBe(text.split('\n')[line[field] - 1])
      }
    }))

  it('keeps every character when highlighted and marked', () =>
    checkProperty(async (oldText, newText) => {
      const lines = parseChange(oldText, newText)
      const getSegments = await createSegmenter(lines)
      for (const [index, line] of lines.entries()) {
        if (isCode(line))
          expect(
            getSegments(index)
              .map(({ text }) => text)
              .join(''),
          ).toBe(line.text.slice(1))
      }
    }))
})

describe('segments', () => {
  async function listSegments(oldText, newText, predicate) {
    const lines = parseChange(oldText, newText)
    const getSegments = await createSegmenter(lines)
    return lines
      .flatMap((line, index) => (isCode(line) ? getSegments(index) : []))
      .filter(predicate)
      .map(({ text }) => text)
  }

  it.for([
    ['const total = 1\n', 'const total = 2\n', ['1', '2']],
    ['return the first item\n', 'return a second item\n', ['the first', 'a second']],
    ['same line\n', 'same line\r\n', ['\r']],
    ['import fs from "node:fs"\n', 'export default 42\n', []],
  ])('marks the words that differ between %j and %j', async ([oldText, newText, expectedMarks]) => {
    expect(await listSegments(oldText, newText, ({ isChanged }) => isChanged)).toEqual(expectedMarks)
  })

  it('highlights a comment that spans lines, in the language of the file header', async () => {
    const comments = await listSegments(
      '',
      '/*\nconst a\n*/\nconst b\n',
      ({ className }) => className === 'hljs-comment',
    )
    expect(comments).toEqual(['/*', 'const a', '*/'])
  })
})

describe('comments', () => {
  const lines = parseDiffLines('@@ -1,3 +1,3 @@\n a\n-b\n+c\r\n d\n@@ -20 +20 @@\n-y\n+z\n')
  const select = (...texts) =>
    texts.reduce((selection, text) => selectLine(lines, findLine(lines, text), selection), undefined)

  it('extends a selection on its side, within a hunk', () => {
    expect(select(' d', ' a')).toEqual({ side: 'new', startLine: 1, endLine: 3, quote: 'a\nc\nd' })
    expect(select('-b', ' d')).toEqual({ side: 'old', startLine: 2, endLine: 3, quote: 'b\nd' })
    expect(select(' a', '-b')).toEqual({ side: 'old', startLine: 2, endLine: 2, quote: 'b' })
    expect(select(' a', '+z')).toEqual({ side: 'new', startLine: 20, endLine: 20, quote: 'z' })
  })

  it('follows a line that has moved, and detaches from one that is gone', () => {
    const movedLines = parseChange('', 'new\nnew\na\nc\nd\n')
    expect(movedLines[findQuotedLine(movedLines, select(' a', '+c\r'))].newNumber).toBe(4)
    expect(findQuotedLine(movedLines, select('+z'))).toBeUndefined()
  })
})

describe('findFileReferences', () => {
  const listReferences = (...args) => findFileReferences(...args).map(({ path, line }) => `${path} ${line}`)

  it.for([
    ['See src/a.ts:12, and b.py:3:7.', ['src/a.ts 12', 'b.py 3']],
    ['[a.ts](/home/me/a.ts:5) or a.ts#L7-L9', ['/home/me/a.ts 5', 'a.ts 7']],
    ['文書/メモ.md:2 Makefile:10-12 .gitignore:1', ['文書/メモ.md 2', 'Makefile 10', '.gitignore 1']],
    ['At 12:30 on localhost:3000, example.com:443, 127.0.0.1:80, redis://db.lan:6379 and node:26.1', []],
  ])('parses %j', ([text, expected]) => expect(listReferences(text)).toEqual(expected))

  it('accepts spaces and brackets in inline code', () => {
    expect(listReferences('app/[id]/my page.tsx:3', true)).toEqual(['app/[id]/my page.tsx 3'])
    expect(listReferences('vitest test/a.js:3', true)).toEqual(['test/a.js 3'])
  })
})
