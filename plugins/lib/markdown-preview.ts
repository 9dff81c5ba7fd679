import { findLiteralLines } from './markdown-literals.ts'

/** A fence, a table's delimiter row, or the marker of a heading, quote, bullet or task. A crontab's stars are none of these. */
const BLOCK_MARKER = /^(?:```[\w+#-]*$|\|[-:| ]+$|#{1,6} (?!.*#$)|(?:> )+|[-*] (?![*\d] [*\d])(?:\[[ x]\] )?)/
const CODE_SPAN = '(?<!\\\\)`([^`]+)`'
/** Bold text that starts and ends at a word's edge. `**` in a glob, a power or `**kwargs` has no such pair. */
const BOLD = String.raw`(?<![\w*/)\]])\*\*(?![\s/*])([^*]+)(?<![\s/([{])\*\*(?![\w*])`
const INLINE_MARKUP = new RegExp(`${CODE_SPAN}|${BOLD}`, 'g')

const stripInlineMarkup = (line: string): string =>
  line.replaceAll(INLINE_MARKUP, (_match, code?: string, bold?: string) => code ?? stripInlineMarkup(bold!))

/** Removes the commonest formatting from the start of a message, for a one-line preview. Anything ambiguous is kept. */
export function stripMarkdown(markdown: string): string {
  const source = markdown.replaceAll(/\r\n?/g, '\n')
  const literalLines = findLiteralLines(source)
  let isInFence = false
  const lines = source.split('\n').map((line, index) => {
    const isFence = /^```[^`]*$/.test(line)
    if (isFence) isInFence = !isInFence
    else if (isInFence || literalLines.has(index)) return line
    return stripInlineMarkup(line.replace(BLOCK_MARKER, ''))
  })
  return lines.join('\n')
}
