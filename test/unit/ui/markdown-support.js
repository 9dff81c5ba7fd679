import { buildMarkdownTree } from '../../../ui/core/markdown/tree.ts'

const BLOCK_TAGS = /^(p|h\d|li|ul|ol|blockquote|div|tr|th|td)$/

function collectText(node) {
  if (typeof node === 'string') return node
  const text = node.children.map(collectText).join('')
  return BLOCK_TAGS.test(node.tag) ? `${text}\n` : text
}

function serializeNode(node) {
  if (typeof node === 'string') return node
  return `<${node.tag}>${node.children.map(serializeNode).join('')}</${node.tag}>`
}

function* walkElements(nodes) {
  for (const node of nodes) {
    if (typeof node === 'string') continue
    yield node
    yield* walkElements(node.children)
  }
}

/** Returns the visible text of the rendered `markdown`. */
export const renderText = (markdown) => buildMarkdownTree(markdown).map(collectText).join('').trimEnd()
/** Returns the rendered `markdown` as HTML without attributes. */
export const renderTags = (markdown) => buildMarkdownTree(markdown).map(serializeNode).join('')
export const findAttributes = (markdown, tag, name) =>
  [...walkElements(buildMarkdownTree(markdown))]
    .filter((node) => node.tag === tag)
    .map(({ attributes }) => attributes[name])

export const repeatTo = (unit, length) => unit.repeat(Math.ceil(length / unit.length)).slice(0, length)
export const buildFallingQuotes = (depth) =>
  Array.from({ length: depth }, (_, index) => `${'> '.repeat(depth - index)}line ${index}`).join('\n')

/** Units that are super-linear in some Markdown parser when repeated. */
export const SLOW_UNITS = [
  '_private_1 *args ',
  '{"a_b":["*",1,"http://x.test/_"]},',
  '> # h\ntext\n',
  '> ',
  '- ',
  '[',
  '![',
  '[a](http://x ',
  '[a](http://x "',
  '[a](<http://',
  '*a **b ',
  '*a* ',
  '`a``',
  '\\[',
  '\\(',
  '\\begin{',
  '$$ ',
  '$a ',
  'a|b\n-|-\n',
  '|a',
  'http://a)',
  'www.',
  ' ',
  '#',
  '# ',
  '/*\n * ',
  '- a\n',
  "'\\|",
]
