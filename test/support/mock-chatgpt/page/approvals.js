import { renderButton, h, renderIcon } from './dom.js'
import { closeMenu, renderMenu, renderMenuItem, buildTriggerProps } from './menus.js'
import { isNew, state, sendToServer } from './state.js'
import { translate } from './translations.js'

const getCardName = (card) => state.switches.cardName ?? card.connector
const getMenuKind = (card) => card.menu ?? state.switches.cardMenu
const getMenuName = (card) => card.id.slice(0, 8)
const isLinked = (card) => !['unlinked', 'double'].includes(getMenuKind(card))

export function getVisibleCards(turn) {
  const { cardFault } = state.switches
  if (cardFault === 'after-insertion' && !state.hasInserted) return []
  if (cardFault === 'after-scroll' && !state.hasScrolledToEnd) return []
  return turn.cards
}

export function answerCard(card, choice) {
  closeMenu()
  sendToServer('answer', { cardId: card.id, choice })
}

function renderCardButtons(card) {
  const kind = getMenuKind(card)
  const renderChoice = (name, label, key) =>
    renderButton(
      { onclick: () => answerCard(card, name) },
      h('span', {}, translate(label)),
      isNew && h('kbd', { 'aria-hidden': 'true' }, key),
    )
  const optionsProps = {
    'aria-label': translate('Approval options'),
    ...buildTriggerProps(getMenuName(card), { isLinked: isLinked(card) }),
  }
  return [
    renderChoice('deny', 'Deny', 'Esc'),
    !isNew && kind === 'always' && renderChoice('always', 'Always allow'),
    h(
      'div',
      { class: 'row' },
      renderChoice('once', state.switches.cardLabel === 'allow' ? 'Allow' : 'Allow once', '⏎'),
      kind !== 'none' && renderButton(optionsProps, renderIcon('M4 7h12l-6 7z')),
    ),
  ]
}

export function renderApprovalCard(card) {
  const name = getCardName(card)
  const [question, description] =
    card.kind === 'materialization'
      ? [translate('Allow file materialization?'), translate('ChatGPT will receive 1 file from {0}.', name)]
      : [translate('Allow ChatGPT to use {0}?', name), translate('This tool can change data.')]
  const textLines = [h('div', {}, question), h('div', {}, description)]
  const props = { key: card.id, class: 'box' }
  if (!isNew) {
    const markerProps = state.switches.card === 'dialog' ? { role: 'dialog' } : { 'data-testid': 'tool-approval-card' }
    return h('div', { ...props, ...markerProps }, textLines, h('div', { class: 'row' }, renderCardButtons(card)))
  }
  const isBare = state.switches.card === 'bare-alert'
  return h(
    'div',
    { ...props, 'data-codex-approval-surface': !isBare && 'true' },
    h(
      'div',
      { role: 'alert' },
      !isBare && h('div', { class: 'text-secondary' }, renderIcon(), h('span', { class: 'wrap-anywhere' }, name)),
      textLines,
      !isBare && renderButton({ 'aria-haspopup': 'dialog' }, translate('See details')),
    ),
    h('form', { class: 'row' }, renderCardButtons(card)),
  )
}

export function renderApprovalMenu(card) {
  const kind = getMenuKind(card)
  const renderOption = (choice, label) => renderMenuItem({ onSelect: () => answerCard(card, choice) }, label)
  const name =
    kind === 'other-connector'
      ? state.switches.connectors.findLast((candidate) => candidate.name !== card.connector).name
      : getCardName(card)
  const items = [
    renderOption('once', translate('Allow once')),
    kind !== 'always' && renderOption('conversation', translate('Allow {0} for this conversation', name)),
    (kind === 'always' || kind === 'extra') && renderOption('always', translate('Always allow')),
  ]
  return [
    renderMenu(getMenuName(card), { isLinked: isLinked(card) }, items),
    kind === 'double' &&
      renderMenu(getMenuName(card), { isLinked: false, id: undefined, class: 'popover beside' }, items),
  ]
}
