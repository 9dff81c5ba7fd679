const MAX_UNFOLDED_CHARACTERS = 12_000
const HEAD_CHARACTERS = 8000
const TAIL_CHARACTERS = 3000
/** The maximum distance that a split index moves to reach a line boundary. */
const MAX_SPLIT_OFFSET = 500
const FENCE_LINE = /^ {0,3}(`{3,}|~~~)([^`\n]*)$/gm

function findSplitIndex(text: string, index: number): number {
  const lineStart = text.slice(index - MAX_SPLIT_OFFSET, index).lastIndexOf('\n') + 1
  if (lineStart > 0) return index - MAX_SPLIT_OFFSET + lineStart
  // Do not split a surrogate pair.
  return text.codePointAt(index - 1)! > 0xffff ? index - 1 : index
}

/** The line that opened the code block in which `text` ends, if it ends in one. */
function findOpenFence(text: string): string | undefined {
  let openFence: { marker: string; line: string } | undefined
  for (const [line, marker = '', info = ''] of text.matchAll(FENCE_LINE)) {
    if (!openFence) openFence = { marker, line }
    else if (marker.startsWith(openFence.marker) && !info.trim()) openFence = undefined
  }
  return openFence?.line.slice(0, MAX_SPLIT_OFFSET)
}

/** The start and the end of a long message, each valid Markdown. The end is kept because a question is usually there. */
export function foldText(text: string): { head: string; tail: string } | undefined {
  if (text.length <= MAX_UNFOLDED_CHARACTERS) return undefined
  const tailStart = findSplitIndex(text, text.length - TAIL_CHARACTERS)
  const openFence = findOpenFence(text.slice(0, tailStart))
  const tail = text.slice(tailStart)
  return {
    head: text.slice(0, findSplitIndex(text, HEAD_CHARACTERS)),
    tail: openFence ? `${openFence}\n${tail}` : tail,
  }
}
