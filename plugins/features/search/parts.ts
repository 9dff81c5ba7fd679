// A long message is indexed in parts, to bound the duration of one indexing step.
import { tokenizeText } from './tokenizer.ts'

const PART_CHARACTERS = 8000
/** The maximum query length, so that a phrase which crosses a part boundary is complete in the earlier part. */
const OVERLAP_CHARACTERS = 1000

export const countParts = (text: string): number => Math.ceil(text.length / PART_CHARACTERS) || 1

/** Returns the end of the first word at or after `offset`. A split inside a word would index its halves as words. */
function findWordBoundary(text: string, offset: number): number {
  const [word] = tokenizeText(text.slice(offset, offset + OVERLAP_CHARACTERS))
  return offset + (word?.end ?? 0)
}

export function getPartText(text: string, partIndex: number): string {
  const start = partIndex === 0 ? 0 : findWordBoundary(text, partIndex * PART_CHARACTERS)
  return text.slice(start, findWordBoundary(text, (partIndex + 1) * PART_CHARACTERS + OVERLAP_CHARACTERS))
}
