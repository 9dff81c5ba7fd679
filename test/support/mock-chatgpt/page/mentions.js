import { renderButton, h } from './dom.js'
import { bootData, setState, isNew, hasPersistentFault, state } from './state.js'

const isTemporary = new URLSearchParams(location.search).has('temporary-chat')
let searchTimer

function findConnectors(query) {
  const { connectors, mentionMenu } = state.switches
  if (bootData.isGuest || isTemporary || mentionMenu === 'missing' || hasPersistentFault('mentionMenu')) return []
  // Longest first, so that the highlighted row is not the exact match.
  const matchingConnectors = connectors
    .filter(({ name }) => name.toLowerCase().includes(query.toLowerCase()))
    .toSorted((a, b) => b.name.length - a.name.length)
  return mentionMenu === 'duplicate'
    ? matchingConnectors.flatMap((candidate) => [candidate, { ...candidate, id: `${candidate.id}_copy` }])
    : matchingConnectors
}

/** Every edit restarts the search. */
export function searchMentions(query) {
  clearTimeout(searchTimer)
  state.mentions = undefined
  if (query !== undefined)
    searchTimer = setTimeout(() => setState({ mentions: findConnectors(query) }), state.switches.mentionMs)
}

function selectConnector(connector) {
  const { connectors, pill } = state.switches
  state.editor.insertMention(pill === 'other' ? connectors.findLast(({ id }) => id !== connector.id) : connector)
}

function closeIfFaulty() {
  if (state.switches.mentionMenu === 'closes') setState({ mentions: undefined })
}

/** Returns whether the menu handled the Enter key. */
export function chooseHighlighted() {
  closeIfFaulty()
  const [first] = state.mentions ?? []
  if (first) selectConnector(first)
  return !!first
}

function renderRow(connector, index) {
  const events = { onmousedown: (event) => event.preventDefault(), onclick: () => selectConnector(connector) }
  const lines = [h('div', {}, connector.name), h('div', { class: 'text-secondary' }, 'Developer mode')]
  return isNew
    ? renderButton({ 'data-list-navigation-item': 'true', 'aria-current': index === 0 && 'true', ...events }, lines)
    : h('div', { class: '__menu-item', tabindex: 0, 'data-highlighted': index === 0, ...events }, lines)
}

export const renderMentionMenu = () =>
  state.mentions?.length > 0 &&
  h(
    'div',
    { class: 'popover mentions', 'data-mention-list-scroll-area': isNew, onpointermove: closeIfFaulty },
    state.mentions.map(renderRow),
  )
