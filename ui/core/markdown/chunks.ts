/**
 * In order of preference: before an unindented line that follows a blank one, after any blank line, after any line,
 * after any character.
 */
const BOUNDARIES = [/^[^]*\n\n(?=\S)/, /^[^]*\n\n/, /^[^]*\n/, /^[^]*[^\ud800-\udbff]/]

/** Splits `text` into chunks of at most `maxLength`, where a line, comment or string is least likely to be cut. */
export function splitText(text: string, maxLength: number): string[] {
  const chunks: string[] = []
  let start = 0
  while (text.length - start > maxLength) {
    const candidate = text.slice(start, start + maxLength)
    const boundary = BOUNDARIES.find((pattern) => pattern.test(candidate))
    const chunk = boundary?.exec(candidate)?.[0] ?? candidate
    chunks.push(chunk)
    start += chunk.length
  }
  chunks.push(text.slice(start))
  return chunks
}
