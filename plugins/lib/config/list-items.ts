// Text edits of one array in a JSONC document. jsonc-parser's `modify` would move or delete the adjacent comments.
import { createScanner, findNodeAtLocation, parseTree, type Node } from 'jsonc-parser'

/** Adds the strings that the array does not contain yet, or removes every occurrence of one string as it is written. */
export type ListEdit = { add: string[] } | { remove: string }

const getEndOffset = (node: Node): number => node.offset + node.length

function findArray(text: string, path: string[]): Node | undefined {
  const root = parseTree(text)
  const node = root && findNodeAtLocation(root, path)
  return node?.type === 'array' ? node : undefined
}

/** Returns the offset of the comma that follows `item`, skipping whitespace and comments. */
function findCommaAfter(text: string, item: Node): number | undefined {
  const scanner = createScanner(text, true)
  scanner.setPosition(getEndOffset(item))
  scanner.scan()
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined
}

function appendItem(text: string, array: Node, value: string): string {
  const lastItem = array.children?.at(-1)
  const hasTrailingComma = lastItem && findCommaAfter(text, lastItem) !== undefined
  const item = JSON.stringify(value) + (hasTrailingComma ? ',' : '')

  const closingOffset = getEndOffset(array) - 1
  const closingLine = /(\r?\n)([ \t]*)$/.exec(text.slice(0, closingOffset))
  const itemIndent = lastItem && /\n([ \t]*)$/.exec(text.slice(0, lastItem.offset))?.[1]
  const inlineSeparator = lastItem ? ' ' : ''
  const separator = closingLine ? `${closingLine[1]}${itemIndent ?? `${closingLine[2]}  `}` : inlineSeparator
  const offset = closingLine?.index ?? closingOffset
  const appendedText = text.slice(0, offset) + separator + item + text.slice(offset)

  if (!lastItem || hasTrailingComma) return appendedText
  return `${appendedText.slice(0, getEndOffset(lastItem))},${appendedText.slice(getEndOffset(lastItem))}`
}

function removeItem(text: string, items: Node[], index: number): string {
  const item = items[index]!
  let precedingText = text.slice(0, item.offset)
  let followingText = text.slice(getEndOffset(item))

  const followingComma = findCommaAfter(text, item)
  if (followingComma !== undefined) {
    followingText = text.slice(getEndOffset(item), followingComma) + text.slice(followingComma + 1).replace(/^ +/, '')
  } else if (index > 0) {
    const precedingComma = findCommaAfter(text, items[index - 1]!)!
    precedingText = text.slice(0, precedingComma) + text.slice(precedingComma + 1, item.offset).replace(/^ +$/, '')
  }

  const isLineEmpty = /^[ \t]*\r?\n/.test(followingText)
  return (isLineEmpty ? precedingText.replace(/\r?\n[ \t]*$/, '') : precedingText) + followingText
}

/** Applies `edit` to the array at `path`. Returns `undefined` if `text` has no array there. */
export function applyListEdit(text: string, path: string[], edit: ListEdit): string | undefined {
  const array = findArray(text, path)
  if (!array) return undefined
  const items = array.children ?? []

  if ('remove' in edit) {
    const index = items.findIndex((item) => item.value === edit.remove)
    return index < 0 ? text : applyListEdit(removeItem(text, items, index), path, edit)
  }
  const value = edit.add.find((candidate) => items.every((item) => item.value !== candidate))
  return value === undefined ? text : applyListEdit(appendItem(text, array, value), path, edit)
}
