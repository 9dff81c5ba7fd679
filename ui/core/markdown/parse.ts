// Markdown, less the syntax that would drop characters of technical text: HTML, entities, references, setext headings
// and most backslash escapes. markdown-it scans by index and pairs delimiters in one pass. Every added rule must also
// be linear: a pattern stops at its next opener or has a bounded length.
import MarkdownIt, { type Token } from 'markdown-it'
import { addBlockRules } from './block-rules.ts'
import { addEmphasisRules } from './emphasis.ts'
import { addInlineRules } from './inline-rules.ts'
import { findLiteralLines } from '../../../plugins/lib/markdown-literals.ts'

// `maxNesting` drops whatever is deeper, so it is above the limits in block-rules.ts, which keep the text.
const parser = new MarkdownIt('zero', { maxNesting: 32 }).use(addBlockRules).use(addInlineRules).use(addEmphasisRules)

export function parseMarkdown(text: string): Token[] {
  const source = text.replaceAll(/\r\n?/g, '\n')
  return parser.parse(source, { literalLines: findLiteralLines(source) })
}
