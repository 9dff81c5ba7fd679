import { createTwoFilesPatch, FILE_HEADERS_ONLY, formatPatch, type StructuredPatchHunk } from 'diff'

/** The algorithm is quadratic in the number of changed lines, and blocks the event loop. */
const MAX_EDIT_LENGTH = 1000

function formatLines(prefix: string, text: string): { lineCount: number; body: string } {
  const lines = text.match(/[^\n]*\n|[^\n]+/g) ?? []
  const marker = text && !text.endsWith('\n') ? '\n\\ No newline at end of file\n' : ''
  return { lineCount: lines.length, body: lines.map((line) => prefix + line).join('') + marker }
}

/** One hunk that removes every old line and adds every new one. */
function formatReplacement(oldText: string, newText: string): string {
  const removedLines = formatLines('-', oldText)
  const addedLines = formatLines('+', newText)
  const formatRange = (lineCount: number): string => `${Math.min(1, lineCount)},${lineCount}`
  return `@@ -${formatRange(removedLines.lineCount)} +${formatRange(addedLines.lineCount)} @@\n${removedLines.body}${addedLines.body}`
}

/** The unified diff of one file, with its header. `oldText` is `undefined` for a new file. */
export function createUnifiedDiff(path: string, oldText: string | undefined, newText: string): string {
  const oldPath = oldText === undefined ? '/dev/null' : path
  const options = { context: 3, maxEditLength: MAX_EDIT_LENGTH, headerOptions: FILE_HEADERS_ONLY }
  const createPatch = (before: string, after: string) =>
    createTwoFilesPatch(oldPath, path, before, after, undefined, undefined, options)
  return createPatch(oldText ?? '', newText) ?? createPatch('', '') + formatReplacement(oldText ?? '', newText)
}

/** The unified diff of one file, from `hunks` that an agent has computed. */
export function formatHunks(path: string, hunks: StructuredPatchHunk[]): string {
  const patch = { oldFileName: path, newFileName: path, oldHeader: undefined, newHeader: undefined, hunks }
  return formatPatch(patch, FILE_HEADERS_ONLY)
}
