const MAX_MARKS = 200
/** A letter or digit of a script that separates its words. */
const SPACED_LETTER = String.raw`[[\p{L}\p{N}]--[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]]`
const WORD_BOUNDARY = `(?:(?<!${SPACED_LETTER})|(?!${SPACED_LETTER}))`

const escapePattern = (text: string): string => text.replaceAll(/[\\^$.*+?()[\]{}|/]/g, String.raw`\$&`)

/** Wraps the first whole-word occurrences of `terms` under `root` in `<mark>`. */
export function markTerms(root: HTMLElement, terms: string[]): void {
  if (terms.length === 0) return
  const termPatterns = terms.map((term) => escapePattern(term).replaceAll(/\s+/g, String.raw`\s+`)).join('|')
  const pattern = new RegExp(`(?=${termPatterns})${WORD_BOUNDARY}(?:${termPatterns})${WORD_BOUNDARY}`, 'giv')
  const ranges: Range[] = []
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT)
  while (ranges.length < MAX_MARKS && walker.nextNode()) {
    const node = walker.currentNode as Text
    for (const { 0: match, index } of node.data.matchAll(pattern)) {
      const range = new Range()
      range.setStart(node, index)
      range.setEnd(node, index + match.length)
      if (ranges.push(range) === MAX_MARKS) break
    }
  }
  // Last to first, so that no range is inside a text node that has been split.
  for (const range of ranges.toReversed()) range.surroundContents(document.createElement('mark'))
}
