// Passes the chosen search hit to the transcript. It is not in the URL, so that no chat text enters the browser's history.
import type { SearchHit } from '../../../plugins/contracts/index.ts'

let selectedHit: { chatId: string; seq: number; terms: string[] } | undefined

/** The terms are the message's own spellings of the matches, and the query's words for matches beyond the snippet. */
export function selectHit({ chatId, seq, snippet, marks }: SearchHit, queryWords: string[]): void {
  const matches = marks.map(([start, end]) => snippet.slice(start, end))
  const terms = [...matches, ...queryWords].filter((term) => /[\p{L}\p{N}\p{Extended_Pictographic}]/u.test(term))
  selectedHit = { chatId, seq, terms }
}

/** Returns the terms once, if the chosen hit is in this message. */
export function takeHitTerms(chatId: string, seq: number): string[] | undefined {
  const hit = selectedHit
  selectedHit = undefined
  return hit?.chatId === chatId && hit.seq === seq ? hit.terms : undefined
}
