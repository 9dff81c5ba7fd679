export const formatLineRange = ({ startLine, endLine }: { startLine: number; endLine: number }): string =>
  startLine === endLine ? `line ${startLine}` : `lines ${startLine}–${endLine}`

/** Replaces each control character, such as a newline, with its Unicode symbol. */
export const formatPath = (path: string): string =>
  path.replaceAll(/[^ -\u{10ffff}]/gu, (character) => String.fromCodePoint(0x2400 + character.codePointAt(0)!))

/** Splits `path` for display. `directory` has no trailing slash. */
export function splitPath(path: string): { directory: string; name: string } {
  const parts = formatPath(path).split('/')
  return { name: parts.pop()!, directory: parts.join('/') }
}
