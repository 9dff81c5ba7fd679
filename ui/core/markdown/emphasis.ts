// Decides which `*`, `_` and `~` are formatting. Where that is ambiguous they stay text, since a visible marker costs
// less than a glob, pointer or identifier that has lost a character. markdown-it pairs the markers.
import type { Delimiter, MarkdownIt, StateInline } from 'markdown-it'
import { consumeText, isCommandArgument, isOptionValue, matchAt } from './scan.ts'

const MARKER_RUN = /\*+|_+|~+/y
/** `__init__` and `~/a` are text. */
const FORMATTING_RUN = /^(?:\*{1,3}|_|~~)$/
/** Scripts without spaces have no word boundaries, so a marker may touch their letters. */
const WORD_CHARACTER = /(?![\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hangul}\p{sc=Thai}])[\p{L}\p{N}_]/u
/** `*p = 1`, `*p;` and `*a, *b`. */
const POINTER = /^\w+(?: *[;=]|, \*|->)/
const CONTEXT_LENGTH = 40
/** Bounds the check of each pair, which nested pairs would make quadratic. */
const MAX_EMPHASIS_LENGTH = 2000

interface MarkerRun {
  markers: string
  start: number
  /** The adjacent characters. A space stands for either end of the text. */
  previous: string
  next: string
  /** Up to `CONTEXT_LENGTH` characters after the run. */
  following: string
}

type RunDelimiter = Delimiter & { run: MarkerRun }

function canOpen({ markers, previous, next, following }: MarkerRun): boolean {
  if (/[\s),;^]/.test(next) || /[)\]^]/.test(previous)) return false
  if (/["']/.test(previous) && next === previous) return false
  if (markers.length > 1) return !WORD_CHARACTER.test(previous) || /^[A-Z][a-z]/.test(following)
  return (
    !WORD_CHARACTER.test(previous) && !/[/.="'$@#<>{-]/.test(previous) && !/[./]/.test(next) && !POINTER.test(following)
  )
}

function canClose({ markers, previous, next, following }: MarkerRun): boolean {
  if (/[\s([{=,^]/.test(previous) && !(previous === ',' && /\s/.test(next))) return false
  if (WORD_CHARACTER.test(next) || (/["']/.test(previous) && next === previous)) return false
  if (markers.length > 1) return next !== '/' || !/[/"']/.test(previous)
  return previous !== '/' && !/^(?:\/(?![*_])|\.\w)/.test(following)
}

/** The run's markers become one token each, or one for `~~`, which is the form that markdown-it's pairing expects. */
function parseMarkers(state: StateInline, isSilent: boolean): boolean {
  const { src, pos: start } = state
  const markers = matchAt(state, MARKER_RUN, start)
  if (!markers) return false
  if (isSilent || !FORMATTING_RUN.test(markers)) return consumeText(state, isSilent, markers)

  const followingText = src.slice(
    start + markers.length,
    Math.min(start + markers.length + CONTEXT_LENGTH, state.posMax),
  )
  const run = {
    markers,
    start,
    previous: src[start - 1] ?? ' ',
    next: followingText[0] ?? ' ',
    following: followingText,
  }
  const isOpening = canOpen(run) && !(markers.length === 1 && (isOptionValue(state) || isCommandArgument(state)))
  const close = canClose(run)
  if (!isOpening && !close) return consumeText(state, isSilent, markers)

  for (const content of markers === '~~' ? [markers] : markers) {
    state.push('text', '', 0).content = content
    const token = state.tokens.length - 1
    const delimiter: RunDelimiter = {
      marker: markers.charCodeAt(0),
      length: markers.length,
      token,
      end: -1,
      open: isOpening,
      close,
      run,
    }
    state.delimiters.push(delimiter)
  }
  state.pos += markers.length
  return true
}

function isFormattingPair(source: string, opener: MarkerRun, closer: MarkerRun): boolean {
  if (closer.start - opener.start > MAX_EMPHASIS_LENGTH) return false
  // `**kwargs and int* x`. A run of three is the end of one emphasis and of another.
  if (opener.markers.length + closer.markers.length === 3) return false
  const content = source.slice(opener.start + opener.markers.length, closer.start)
  // `*args and "*test*"`: the closer belongs to a marker that was left as text.
  const innerRuns = content.replaceAll(/`[^`]*`/g, '').match(/\*+|_+|~+/g)
  if (opener.markers === closer.markers && innerRuns?.includes(opener.markers)) return false
  if (opener.markers.length === 1) return !content.includes('\n')
  // Globs: `**/dist and src/**`, but not `**/health**` or `**src/**`.
  if (closer.previous === '/') return opener.next !== '/' && !/\s/.test(content)
  return !(
    closer.next === '/' &&
    (opener.next === '/' || opener.previous === '/') &&
    !closer.following.startsWith('/**')
  )
}

function rejectTechnicalPairs(state: StateInline): void {
  for (const delimiters of [state.delimiters, ...state.tokens_meta.map((meta) => meta?.delimiters ?? [])]) {
    for (const opener of delimiters as RunDelimiter[]) {
      const closer = delimiters[opener.end] as RunDelimiter | undefined
      if (closer && !isFormattingPair(state.src, opener.run, closer.run)) opener.end = -1
    }
  }
}

export function addEmphasisRules({ inline: { ruler, ruler2 } }: MarkdownIt): void {
  ruler.at('emphasis', parseMarkers)
  ruler.enable('emphasis')
  ruler2.after('balance_pairs', 'reject_technical_pairs', rejectTechnicalPairs)
  ruler2.enable(['emphasis', 'strikethrough'])
}
