// Finds the lines whose leading `-`, `*`, `+`, `#` or `>` belongs to pasted text and not to Markdown.

/** Display math. Each alternative stops at its next opener, so a scan of the whole text is linear. */
export const DISPLAY_MATH = String.raw`\\\[(?:(?!\\\[)[^\x60]){0,4000}?\\\]|\$\$[^\x60]{0,4000}?\$\$|\\begin\{(?:(?!\\begin\{)[^\x60]){0,4000}?\\end\{`
/** Inline math. `$5 or $6` is not. */
export const INLINE_MATH = String.raw`\\\((?:(?!\\\()[^\x60]){0,4000}?\\\)|\$(?!\s)[^$\x60\n]{1,500}(?<!\s)\$(?!\w)`
const BLOCK_COMMENT = String.raw`/\*\*?(?:\n *\*(?!/)[^\n]*){1,200}`
const DIFF_HUNK = String.raw`^@@ -\d[^\n]*(?:\n[-+ \\][^\n]*){1,2000}`
const MULTILINE_SPAN = new RegExp([DISPLAY_MATH, INLINE_MATH, BLOCK_COMMENT, DIFF_HUNK].join('|'), 'gm')

function addSpanContinuations(source: string, literalLines: Set<number>): void {
  let line = 0
  let lineEnd = source.indexOf('\n')
  for (const { 0: span, index } of source.matchAll(MULTILINE_SPAN)) {
    while (lineEnd !== -1 && lineEnd < index + span.length) {
      line++
      if (lineEnd >= index) literalLines.add(line)
      lineEnd = source.indexOf('\n', lineEnd + 1)
    }
  }
}

/** Lines that start with `-` or `+` are a diff if a `+` line is among them. */
function addDiffLines(source: string, literalLines: Set<number>): void {
  let runStart = 0
  let hasAddition = false
  for (const [line, text] of source.split('\n').entries()) {
    if (text.startsWith('+')) hasAddition = true
    else if (!text.startsWith('-')) {
      runStart = line + 1
      hasAddition = false
    }
    while (hasAddition && runStart <= line) literalLines.add(runStart++)
  }
}

/** Returns zero-based line numbers. `source` has only LF line endings. */
export function findLiteralLines(source: string): Set<number> {
  const literalLines = new Set<number>()
  addSpanContinuations(source, literalLines)
  addDiffLines(source, literalLines)
  return literalLines
}
