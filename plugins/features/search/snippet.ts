import type { SearchHit } from '../../contracts/index.ts'
import { tokenizeText, type Query, type Word } from './tokenizer.ts'

const LEADING_CONTEXT_LENGTH = 30
const SNIPPET_LENGTH = 160

/** Returns the text around the first match as a single line, with the offsets of the matches. */
export function buildSnippet(
  text: string,
  { phrases, isLastTermPrefix }: Query,
  isContinued: boolean,
): Pick<SearchHit, 'snippet' | 'marks'> {
  const scannedWords: Word[] = []
  const matches: [number, number][] = []
  let snippetStart = 0

  const matchesAtCurrentWord = (phrase: string[]): boolean =>
    phrase.every((term, termIndex) => {
      const scannedTerm = scannedWords.at(termIndex - phrase.length)?.term
      return isLastTermPrefix && phrase === phrases.at(-1) && termIndex === phrase.length - 1
        ? scannedTerm?.startsWith(term)
        : scannedTerm === term
    })

  for (const word of tokenizeText(text)) {
    if (matches.length > 0 && word.end > snippetStart + SNIPPET_LENGTH) break
    scannedWords.push(word)
    const phrase = phrases.find(matchesAtCurrentWord)
    if (!phrase) continue
    const start = Math.max(scannedWords.at(-phrase.length)!.start, matches.at(-1)?.[1] ?? 0)
    if (matches.length === 0 && start > LEADING_CONTEXT_LENGTH)
      snippetStart = scannedWords
        .slice(-LEADING_CONTEXT_LENGTH - phrase.length)
        .find((candidate) => candidate.start >= start - LEADING_CONTEXT_LENGTH)!.start
    matches.push([start, word.end])
  }

  const ellipsisPrefix = snippetStart > 0 || isContinued ? '…' : ''
  // Each whitespace character becomes one space, so that the match offsets stay valid.
  const excerpt = text
    .slice(snippetStart, snippetStart + SNIPPET_LENGTH)
    .replaceAll(/\s/g, ' ')
    .replace(/[\ud800-\udbff]$/, '')
  const toSnippetOffset = (offset: number): number =>
    Math.min(offset - snippetStart, excerpt.length) + ellipsisPrefix.length
  return {
    snippet: `${ellipsisPrefix}${excerpt}${snippetStart + SNIPPET_LENGTH < text.length ? '…' : ''}`,
    marks: matches.map(([start, end]) => [toSnippetOffset(start), toSnippetOffset(end)]),
  }
}
