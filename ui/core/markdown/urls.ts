/** Whitespace, a delimiter of quoted text, or the punctuation of any script but the dashes and dots of page titles. */
const TERMINATOR = /[\s<>"`\\\p{Cc}]|(?![\0-\x7f\u2013\u00b7\u30fb\u200c\u200d])[\p{P}\p{S}\p{Cf}]/u
const TRAILING_PUNCTUATION = "?!.,:;*_~'\u2013\u00b7\u30fb"

/** The index after the bare URL that starts at `start`. The sentence's punctuation and brackets are not part of it. */
export function findUrlEnd(text: string, start: number, maxEnd: number): number {
  const isSingleQuoted = text[start - 1] === "'"
  let bracketDepth = 0
  let end = start
  while (end < maxEnd) {
    const character = String.fromCodePoint(text.codePointAt(end)!)
    if ('([{'.includes(character)) bracketDepth++
    if (')]}'.includes(character)) bracketDepth--
    const isClosingDelimiter = text.startsWith('**', end) || (isSingleQuoted && character === "'")
    if (bracketDepth < 0 || isClosingDelimiter || TERMINATOR.test(character)) break
    end += character.length
  }
  while (TRAILING_PUNCTUATION.includes(text[end - 1]!)) end--
  return end
}
