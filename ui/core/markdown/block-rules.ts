// Wraps markdown-it's block rules so that they do not match where the marker is part of technical text.
import type { MarkdownIt, StateBlock } from 'markdown-it'
import { getBuiltinRule } from './builtin-rule.ts'
import { getLineText, parseTable } from './table.ts'

/** Deeper markers stay text. This bounds the passes over a line, and the indentation on a phone. A list takes two levels. */
const MAX_QUOTE_LEVEL = 10
const MAX_LIST_LEVEL = 24

const INTERRUPTS_ALL = ['paragraph', 'blockquote', 'list']
const CRONTAB = /^\*(?: [\d*/,-]{1,30}){4}/
/** `+` as in a diff, two stars as in a crontab, or a marker with no content. */
const NOT_A_LIST_ITEM = /^(?:\+ |\* \* |(?:[-+*]|\d{1,9}[.)]) *$)/

type LineTest = (text: string, state: StateBlock) => boolean

const isLiteralLine = (state: StateBlock, line: number): boolean => (state.env.literalLines as Set<number>).has(line)
const isNotListItem = (text: string): boolean => NOT_A_LIST_ITEM.test(text) || CRONTAB.test(text)

/** For each rule: the blocks that it may interrupt, and the lines that it must leave as text. */
const RULES: Record<string, { alt: string[]; isText: LineTest }> = {
  // `>= 5`, and Python's `>>>`.
  blockquote: { alt: INTERRUPTS_ALL, isText: (text, { level }) => level >= MAX_QUOTE_LEVEL || /^>[=>]/.test(text) },
  list: {
    alt: ['paragraph', 'blockquote'],
    isText: (text, { level }) => level >= MAX_LIST_LEVEL || isNotListItem(text),
  },
  hr: { alt: INTERRUPTS_ALL, isText: (text) => CRONTAB.test(text) },
  // A comment banner, whose trailing `#` would be dropped.
  heading: { alt: ['paragraph', 'blockquote'], isText: (text) => /(?:^|\s)#+$/.test(text.trimEnd()) },
  // A compiler's `~~~~^^^`, and a reStructuredText underline.
  fence: { alt: INTERRUPTS_ALL, isText: (text) => text.startsWith('~') && !/^~~~ ?[\w+#-]*$/.test(text.trimEnd()) },
}

/**
 * Ends a quote at its first line without `>`, and a list at a line that is text. With lazy continuation, markdown-it
 * scans to the next blank line for every quote, which is quadratic.
 */
function endContainer(state: StateBlock, line: number, _endLine: number, isSilent: boolean): boolean {
  if (!isSilent) return false
  if (state.parentType === 'blockquote') return true
  return state.parentType === 'list' && (isLiteralLine(state, line) || isNotListItem(getLineText(state, line)))
}

export function addBlockRules({ block: { ruler } }: MarkdownIt): void {
  for (const [name, { alt, isText }] of Object.entries(RULES)) {
    const parseBlock = getBuiltinRule(ruler, name)
    ruler.at(
      name,
      (state, line, endLine, isSilent) =>
        !isLiteralLine(state, line) &&
        !isText(getLineText(state, line), state) &&
        parseBlock(state, line, endLine, isSilent),
      { alt },
    )
  }

  const parseParagraph = getBuiltinRule(ruler, 'paragraph')
  ruler.at('paragraph', (state, line, endLine, isSilent) => {
    parseParagraph(state, line, endLine, isSilent)
    // Pasted code and tracebacks keep the indentation of their first line too.
    const inlineToken = state.tokens.at(-2)!
    if (/\n[ \t]/.test(inlineToken.content))
      inlineToken.content = state.getLines(line, state.line, state.blkIndent, false).trimEnd()
    return true
  })

  ruler.at('table', parseTable, { alt: ['paragraph'] })
  ruler.before('paragraph', 'end_container', endContainer, { alt: ['blockquote', 'list'] })
  ruler.enable(['code', 'table'])
}
