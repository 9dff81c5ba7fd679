// GFM tables. Unlike markdown-it's rule, this one keeps a `|` in code or math, and the cells beyond the header's.
import type { StateBlock } from 'markdown-it'
import { INLINE_MATH } from '../../../plugins/lib/markdown-literals.ts'

const CODE_SPAN = '``.{1,2000}?``|`[^`]+`'
const ROW_TOKEN = new RegExp(String.raw`${CODE_SPAN}|${INLINE_MATH}|\\\||\|`, 'g')
/** `\|` is an escaped pipe, except in math (a norm) and in a quoted pattern (`grep 'a\|b'`). */
const CELL_TOKEN = new RegExp(String.raw`${INLINE_MATH}|(?<!\w)'[^']*'|"[^"]*"|\\\|`, 'g')

export const getLineText = (state: StateBlock, line: number): string =>
  state.src.slice(state.bMarks[line]! + state.tShift[line]!, state.eMarks[line])

/** Splits `row` into at most `maxCellCount` cells. The last one keeps any further pipes as text. */
function splitRow(row: string, maxCellCount = Infinity): string[] {
  const text = row.trim().replaceAll(/^\||(?<!\\)\|$/g, '')
  const cells: string[] = []
  let cellStart = 0
  for (const { 0: token, index } of text.matchAll(ROW_TOKEN)) {
    if (cells.length === maxCellCount - 1) break
    if (token !== '|') continue
    cells.push(text.slice(cellStart, index).trim())
    cellStart = index + 1
  }
  cells.push(text.slice(cellStart).trim())
  return cells
}

function getAlignment(delimiter: string): string {
  if (!delimiter.endsWith(':')) return ''
  return delimiter.startsWith(':') ? 'center' : 'right'
}

function pushRow(state: StateBlock, tag: 'th' | 'td', cells: string[], delimiters: string[]): void {
  state.push('tr_open', 'tr', 1)
  for (const [index, cell] of cells.entries()) {
    state.push(`${tag}_open`, tag, 1).info = getAlignment(delimiters[index]!)
    const inlineToken = state.push('inline', '', 0)
    inlineToken.content = cell.replaceAll(CELL_TOKEN, (token) => (token === String.raw`\|` ? '|' : token))
    inlineToken.children = []
    state.push(`${tag}_close`, tag, -1)
  }
  state.push('tr_close', 'tr', -1)
}

export function parseTable(state: StateBlock, startLine: number, endLine: number, isSilent: boolean): boolean {
  function isRow(line: number): boolean {
    const indent = state.sCount[line]! - state.blkIndent
    return line < endLine && indent >= 0 && indent < 4 && getLineText(state, line).includes('|')
  }

  if (!isRow(startLine) || !isRow(startLine + 1)) return false
  const delimiterRow = getLineText(state, startLine + 1)
  if (!/^(?!- )[-:| \t]+$/.test(delimiterRow)) return false
  const delimiters = splitRow(delimiterRow)
  const header = splitRow(getLineText(state, startLine))
  if (header.length !== delimiters.length || !delimiters.every((cell) => /^:?-+:?$/.test(cell))) return false
  if (isSilent) return true

  state.push('table_open', 'table', 1)
  state.push('thead_open', 'thead', 1)
  pushRow(state, 'th', header, delimiters)
  state.push('thead_close', 'thead', -1)
  state.push('tbody_open', 'tbody', 1)
  for (state.line = startLine + 2; isRow(state.line); state.line++) {
    // Short rows are not padded: a few kilobytes could describe a million empty cells.
    pushRow(state, 'td', splitRow(getLineText(state, state.line), header.length), delimiters)
  }
  state.push('tbody_close', 'tbody', -1)
  state.push('table_close', 'table', -1)
  return true
}
