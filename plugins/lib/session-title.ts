import { truncateText } from './plain-text.ts'

const MAX_TITLE_LENGTH = 100

/** One line of limited length, which does not keep `text` in memory. */
export function formatSessionTitle(text: string): string {
  const line = text
    .trimStart()
    .slice(0, 4 * MAX_TITLE_LENGTH)
    .replaceAll(/[\s\p{Cc}]+/gu, ' ')
    .trim()
  const title = truncateText(line, MAX_TITLE_LENGTH)
  // A slice of a string refers to the whole string.
  return Buffer.from(title).toString()
}
