// Inline rules for text, backslashes, math and links. Line breaks and indentation are text.
import type { MarkdownIt, StateInline } from 'markdown-it'
import { getBuiltinRule } from './builtin-rule.ts'
import { DISPLAY_MATH, INLINE_MATH } from '../../../plugins/lib/markdown-literals.ts'
import { consumeText, isOptionValue, matchAt } from './scan.ts'
import { findUrlEnd } from './urls.ts'

const URL_START = String.raw`(?<![a-z\d./@])(?:https?://|www\.)(?=[\p{L}\p{N}[])`
const NEXT_SYNTAX = new RegExp(String.raw`[\\\x60*_~[\]$]|!\[|${URL_START}`, 'giu')
const BARE_URL = new RegExp(URL_START, 'yiu')
const MATH = new RegExp(`${DISPLAY_MATH}|${INLINE_MATH}`, 'y')
/** `\*words\*`: the one case in which a backslash is an escape rather than part of a path, pattern or formula. */
const ESCAPED_PHRASE = /(?<!\S)((?:\\[*_`]){1,2})\p{L}[\p{L}\p{N} ]{0,200}\1(?![^\s.,;:!?])(?!\.\w)/uy
/** The character after a backslash starts no formatting. */
const BACKSLASH = /\\[\\*_`~[\]$]?/y
const LINK_DESTINATION = /\(<?(?:https?:\/\/|mailto:)/iy

function parseText(state: StateInline, isSilent: boolean): boolean {
  NEXT_SYNTAX.lastIndex = state.pos
  const end = Math.min(NEXT_SYNTAX.exec(state.src)?.index ?? Infinity, state.posMax)
  return end > state.pos && consumeText(state, isSilent, state.src.slice(state.pos, end))
}

/** Math is shown as it was typed. */
function parseMath(state: StateInline, isSilent: boolean): boolean {
  const mathMatch = matchAt(state, MATH, state.pos)
  return mathMatch !== undefined && consumeText(state, isSilent, mathMatch)
}

function parseBackslash(state: StateInline, isSilent: boolean): boolean {
  if (state.src[state.pos] !== '\\') return false
  const phrase = matchAt(state, ESCAPED_PHRASE, state.pos)
  if (phrase && !isOptionValue(state)) return consumeText(state, isSilent, phrase.replaceAll('\\', ''), phrase.length)
  return consumeText(state, isSilent, matchAt(state, BACKSLASH, state.pos) ?? '\\')
}

function parseBareUrl(state: StateInline, isSilent: boolean): boolean {
  const prefix = matchAt(state, BARE_URL, state.pos)
  if (!prefix) return false
  const url = state.src.slice(state.pos, findUrlEnd(state.src, state.pos, state.posMax))
  if (isSilent || state.linkLevel > 0) return consumeText(state, isSilent, url)
  state.push('link_open', 'a', 1).attrSet('href', prefix.includes(':') ? url : `http://${url}`)
  consumeText(state, isSilent, url)
  state.push('link_close', 'a', -1)
  return true
}

export function addInlineRules(parser: MarkdownIt): void {
  const { ruler } = parser.inline
  parser.normalizeLink = (url) => url

  // Only a web or mail address makes a link, so that `handlers[name]()` and `[a](b.md)` stay whole.
  for (const [name, opener] of Object.entries({ link: '[', image: '![' })) {
    const parseLink = getBuiltinRule(ruler, name)
    ruler.at(name, (state, isSilent) => {
      if (!state.src.startsWith(opener, state.pos)) return false
      const labelEnd = parser.helpers.parseLinkLabel(state, state.pos + opener.length - 1, name === 'link')
      return labelEnd >= 0 && !!matchAt(state, LINK_DESTINATION, labelEnd + 1) && parseLink(state, isSilent)
    })
  }

  ruler.at('text', parseText)
  ruler.at('linkify', parseBareUrl)
  ruler.at('escape', parseBackslash)
  ruler.before('escape', 'math', parseMath)
  ruler.enable(['linkify', 'escape', 'backticks'])
}
