import { Schema } from 'prosemirror-model'
import { isNew, state } from './state.js'

function renderPill({ attrs: { id, name } }) {
  const displayName = state.switches.pill === 'slug' ? name.toLowerCase().replaceAll(/\W+/g, '-') : name
  const attributes = isNew
    ? { 'app-mention-path': `app://${id}`, 'app-mention-display-name': displayName }
    : { 'data-id': `plugin:${id}`, 'data-keyword': displayName }
  const logo = ['http://www.w3.org/2000/svg svg', { width: 12, height: 12 }]
  return ['span', { ...attributes, class: 'chip', contenteditable: 'false' }, logo, ['span', displayName]]
}

export const schema = new Schema({
  nodes: {
    doc: { content: 'paragraph+' },
    paragraph: { content: 'inline*', parseDOM: [{ tag: 'p' }], toDOM: () => ['p', 0] },
    text: { group: 'inline' },
    lineBreak: { group: 'inline', inline: true, parseDOM: [{ tag: 'br' }], toDOM: () => ['br'], leafText: () => '\n' },
    pill: { group: 'inline', inline: true, atom: true, attrs: { id: {}, name: {} }, toDOM: renderPill },
  },
  marks: { pasted: { inclusive: false, toDOM: () => ['span', { 'data-prompt-literal-paste': '' }] } },
})

const createParagraph = (...content) => schema.node('paragraph', null, content.filter(Boolean))

export const createParagraphs = (text, marks) =>
  text.split(/\r?\n/).map((line) => createParagraph(line && schema.text(line, marks)))

export const createPill = ({ id, name }) => [schema.node('pill', { id, name }), schema.text(isNew ? '\u00a0' : ' ')]

export function createDoc({ text, mention }) {
  const [first, ...rest] = createParagraphs(text)
  return schema.node('doc', null, [createParagraph(...(mention ? createPill(mention) : []), first.firstChild), ...rest])
}

/** Returns the first pill, and the text without the space that follows that pill. */
export function getDocContent(doc) {
  let mention
  doc.descendants((node) => {
    if (node.type.name === 'pill') mention ??= { ...node.attrs }
  })
  const text = doc.textBetween(0, doc.content.size, '\n').replaceAll('\u00a0', ' ')
  return { text: mention ? text.replace(/^ /, '') : text, mention }
}
