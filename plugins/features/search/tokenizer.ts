// The tokenizer. The index, the query parser and the snippet builder share it, so that their terms are identical.

/**
 * Scripts without word separators, or with attached particles. Each character is a term, and a sequence is a phrase.
 */
const UNSPACED_SCRIPTS = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\u30fc\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}`
const WORD_PATTERN = new RegExp(
  String.raw`[\u1100-\u11ff]+|[${UNSPACED_SCRIPTS}][\u3099\u309a\uff9e\uff9f]?|\p{Extended_Pictographic}|(?:(?![${UNSPACED_SCRIPTS}\ufe0f])[\p{L}\p{N}\p{M}])+`,
  'gu',
)
const ASCII_WORD_PATTERN = /[a-z\d]+/gi
const NON_ASCII_PATTERN = /[^\0-\x7f]/
/** Excludes ASCII and the CJK Unified Ideographs, which need no normalization. This is a fast path for Chinese text. */
const NEEDS_NORMALIZATION_PATTERN = /[^\0-\x7f\u4e00-\u9fff]/
/** Diacritics, and Hebrew and Arabic vowel marks, which queries usually omit. */
const OPTIONAL_MARKS = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]/g

/** Letters that have no Unicode decomposition. */
const LETTER_REPLACEMENTS: Record<string, string> = {
  ς: 'σ',
  ß: 'ss',
  ł: 'l',
  ø: 'o',
  ı: 'i',
  đ: 'd',
  ħ: 'h',
  æ: 'ae',
  œ: 'oe',
}

export interface Word {
  term: string
  start: number
  end: number
}

function normalizeWord(word: string): string {
  if (!NEEDS_NORMALIZATION_PATTERN.test(word)) return word.toLowerCase()
  const withoutMarks = word.normalize('NFKD').toLowerCase().replaceAll(OPTIONAL_MARKS, '').normalize('NFC')
  // A ligature or a fraction can decompose into spaces and symbols, which FTS5 would treat as separators.
  return withoutMarks
    .replaceAll(/[ςßłøıđħæœ]/g, (letter) => LETTER_REPLACEMENTS[letter]!)
    .replaceAll(/[^a-z\d\u0080-\uffff]/g, '')
}

export function* tokenizeText(text: string): Generator<Word> {
  for (const { 0: word, index } of text.matchAll(NON_ASCII_PATTERN.test(text) ? WORD_PATTERN : ASCII_WORD_PATTERN)) {
    const term = normalizeWord(word)
    if (term) yield { term, start: index, end: index + word.length }
  }
}

const extractTerms = (text: string): string[] => Array.from(tokenizeText(text), ({ term }) => term)

/**
 * Prepares `text` for FTS5's `ascii` tokenizer, which splits and case-folds ASCII text exactly as `tokenizeText` does.
 */
export const toIndexableText = (text: string): string =>
  NON_ASCII_PATTERN.test(text) ? extractTerms(text).join(' ') : text

export interface Query {
  /** Every phrase must match. Input without whitespace, such as `foo-bar`, is one phrase. */
  phrases: string[][]
  /** Whether the last term is matched as a prefix. */
  isLastTermPrefix: boolean
}

export function parseQuery(text: string): Query {
  const phrases = text
    .split(/\s+/)
    .map(extractTerms)
    .filter((phrase) => phrase.length > 0)
  const lastTerm = phrases.at(-1)?.at(-1) ?? ''
  return { phrases, isLastTermPrefix: lastTerm.length >= 3 }
}
