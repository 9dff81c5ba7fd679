/** Limits `text` to `maxLength` code units, including the ellipsis. Never splits a surrogate pair. */
export function truncateText(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text
  return `${text.slice(0, maxLength - 1).replace(/[\uD800-\uDBFF]$/, '')}…`
}

/** Replaces each control character with a space, so that an agent's `text` cannot inject terminal escapes or lines. */
export const sanitizeLine = (text: string): string => text.replaceAll(/\p{Cc}/gu, ' ')
