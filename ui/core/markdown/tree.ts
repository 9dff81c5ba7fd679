// Turns a message into a tree of plain objects, from which render.ts creates the elements.
import type { Token } from 'markdown-it'
import { splitText } from './chunks.ts'
import { parseMarkdown } from './parse.ts'

/** Beyond these limits a message is plain text, because laying out its elements would block the page. */
const MAX_PARSED_CHARACTERS = 100_000
const MAX_ELEMENTS = 10_000
const MAX_DEPTH = 100
/** Chromium's time to wrap one unbroken line grows faster than its length. */
const MAX_PARAGRAPH_CHARACTERS = 100_000

const LETTER = /\p{L}/u
const RTL_LETTER = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u
const DIRECTIONAL_TAGS = new Set(['p', 'h2', 'h3', 'li', 'blockquote', 'table', 'th', 'td'])
const TASK_MARKER = /^\[([ xX])\] /

export interface TreeElement {
  tag: string
  attributes: Record<string, string>
  children: TreeNode[]
}
export type TreeNode = TreeElement | string

const createElement = (
  tag: string,
  children: TreeNode[] = [],
  attributes: TreeElement['attributes'] = {},
): TreeElement => ({ tag, attributes, children })

const createLink = (href: string, children: TreeNode[] = []): TreeElement =>
  createElement('a', children, { href, title: href, target: '_blank', rel: 'noopener noreferrer' })

function createCodeBlock({ content, info }: Token): TreeElement {
  const pre = createElement('pre', [createElement('code', [content.replace(/\n$/, '')])], { tabindex: '0' })
  const description = info.trim()
  const language = /^[\w+#-]*/.exec(description)![0]
  // Display the info string if it contains more than a language, such as a file name.
  const children =
    description === language ? [pre] : [createElement('div', [description], { class: 'muted small' }), pre]
  return createElement('div', children, { class: 'code', dir: 'ltr', 'data-language': language.toLowerCase() })
}

function createLeaf(token: Token): TreeNode {
  switch (token.type) {
    case 'code_inline':
      return createElement('code', [token.content])
    case 'code_block':
    case 'fence':
      return createCodeBlock(token)
    case 'hr':
      return createElement('hr')
    case 'image': {
      // Render a link: loading the image would leak the read time, and any data in its URL, to a remote server.
      const source = String(token.attrGet('src'))
      return createLink(source, [`Image: ${token.content || source}`])
    }
    default:
      return token.content
  }
}

function createContainer(token: Token): TreeElement {
  switch (token.type) {
    case 'heading_open':
      return createElement(token.markup.length < 3 ? 'h2' : 'h3')
    case 'link_open':
      return createLink(String(token.attrGet('href')))
    case 's_open':
      return createElement('del')
    case 'list_item_open':
      return createElement('li', [], token.info ? { value: token.info } : {})
    case 'table_open':
      return createElement('table', [], { tabindex: '0' })
    case 'th_open':
    case 'td_open':
      return createElement(token.tag, [], token.info ? { class: token.info } : {})
    default:
      return createElement(token.tag)
  }
}

/** The direction of the first letter outside code. `dir="auto"` would skip nested blocks, and count code. */
function findDirection(node: TreeNode): string | undefined {
  if (typeof node === 'string') {
    const firstLetter = LETTER.exec(node)?.[0]
    return firstLetter && (RTL_LETTER.test(firstLetter) ? 'rtl' : 'ltr')
  }
  if (node.tag === 'code') return undefined
  for (const child of node.children) {
    const direction = findDirection(child)
    if (direction) return direction
  }
  return undefined
}

function addCheckbox(item: TreeElement): void {
  const [firstChild] = item.children
  const { children } = typeof firstChild === 'object' && firstChild.tag === 'p' ? firstChild : item
  const [text] = children
  const marker = typeof text === 'string' && TASK_MARKER.exec(text)
  if (!marker) return
  const checkbox = createElement('input', [], { type: 'checkbox', disabled: '', 'aria-label': 'Task' })
  if (marker[1] !== ' ') checkbox.attributes.checked = ''
  item.attributes.class = 'task'
  children.splice(0, 1, checkbox, text.slice(marker[0].length))
}

/** Keeps explicit item numbers, as "1. yes, 3. no" depends on them. A list of only ones is numbered sequentially. */
function numberItems(list: TreeElement): void {
  const items = list.children as TreeElement[]
  const isAllOnes = items.every(({ attributes }) => attributes.value === '1')
  let digitCount = 1
  for (const [index, { attributes }] of items.entries()) {
    if (isAllOnes) attributes.value = String(index + 1)
    digitCount = Math.max(digitCount, attributes.value!.length)
  }
  list.attributes['data-digits'] = String(digitCount)
}

function finishElement(element: TreeElement): void {
  const { tag, attributes, children } = element
  if (tag === 'li') addCheckbox(element)
  if (tag === 'ol') numberItems(element)
  if (tag === 'a' && children.length === 0) children.push(attributes.href!)
  const direction = DIRECTIONAL_TAGS.has(tag) && findDirection(element)
  if (direction) attributes.dir = direction
}

export function buildPlainTree(text: string): TreeNode[] {
  return splitText(text, MAX_PARAGRAPH_CHARACTERS).map((chunk) => createElement('p', [chunk], { class: 'plain' }))
}

export function buildMarkdownTree(text: string): TreeNode[] {
  if (text.length > MAX_PARSED_CHARACTERS) return buildPlainTree(text)
  const root = createElement('div')
  const openElements = [root]
  let elementCount = 0
  for (const token of parseMarkdown(text).flatMap((block) => (block.type === 'inline' ? block.children! : block))) {
    // The paragraphs of a tight list are hidden.
    if (token.hidden) continue
    if (token.nesting < 0) {
      finishElement(openElements.pop()!)
      continue
    }
    const node = token.nesting > 0 ? createContainer(token) : createLeaf(token)
    if (node !== '') openElements.at(-1)!.children.push(node)
    if (typeof node === 'string') continue
    if (token.nesting > 0) openElements.push(node)
    if (++elementCount > MAX_ELEMENTS || openElements.length > MAX_DEPTH) return buildPlainTree(text)
  }
  return root.children
}
