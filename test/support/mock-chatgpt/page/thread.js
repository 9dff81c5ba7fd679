import { renderApprovalCard, getVisibleCards } from './approvals.js'
import { renderButton, h, renderIcon } from './dom.js'
import { renderQuotedFailures, renderTurnError, renderUnavailableBox } from './notices.js'
import { setStateAfter, createClickRecorder, isNew, getVisibleTurns, state } from './state.js'
import { translate } from './translations.js'

const MAX_BUBBLE_LENGTH = 600

/** Differs from the submitted prompt: links are reformatted, and long text is truncated. */
function renderBubbleText({ text, mention }) {
  const renderLink = (url) => h('a', { class: 'decorated-link' }, url.replace(/^https?:\/\//, ''))
  const parts = text.slice(0, MAX_BUBBLE_LENGTH).split(/(https?:\/\/\S+)/)
  return [
    mention && [h('span', { 'data-prompt-link-href': isNew && `app://${mention.id}` }, mention.name), ' '],
    parts.map((part, index) => (index % 2 ? renderLink(part) : part)),
    text.length > MAX_BUBBLE_LENGTH && renderButton({}, translate('Show more')),
  ]
}

const renderAnswer = ({ answer }) => [h('p', {}, answer), state.switches.decoys && renderQuotedFailures()]
const isFinished = (turn) => !turn.running && turn.answer !== undefined

const renderProgress = (turn) => [
  turn.running && h('div', { class: 'text-secondary' }, translate('Thinking')),
  turn.steers.map(({ text }) => h('div', { class: 'bubble' }, text)),
  getVisibleCards(turn).map(renderApprovalCard),
  turn.error && renderTurnError(turn.error),
]

const renderControls = (copyProps) => [
  renderButton({ 'aria-label': translate('Copy'), ...copyProps }, renderIcon()),
  state.switches.decoys &&
    renderButton(
      { 'aria-label': translate('Stop reading aloud'), onclick: createClickRecorder('read-aloud') },
      renderIcon(),
    ),
]

const renderNewTurn = (turn) =>
  h(
    'div',
    { key: turn.key, 'data-turn-key': turn.id },
    h('div', { 'data-user-message-bubble': 'true', class: 'bubble' }, renderBubbleText(turn)),
    h('div', { class: 'turn-action-controls' }, renderButton({ 'aria-label': translate('Copy') }, renderIcon())),
    h('span', { 'data-chatgpt-agent-turn-start': true, hidden: true }),
    renderProgress(turn),
    isFinished(turn) && [
      h('h4', { 'data-conversation-role': 'assistant', class: 'sr-only' }, translate('ChatGPT said:')),
      h('div', { 'data-markdown-text-style': 'assistant-message' }, renderAnswer(turn)),
      h('div', { class: 'turn-action-controls' }, renderControls()),
    ],
  )

function renderOldTurn(turn) {
  function renderMessage(role, id, number, body, footer) {
    const props = { 'data-testid': `conversation-turn-${number}`, 'data-turn': role, 'data-turn-id': id }
    const text = h('div', { 'data-message-author-role': role, class: role === 'user' && 'bubble' }, body)
    const wrapper = { 'data-turn-id-container': id }
    return h('div', wrapper, h('div', wrapper, h(role === 'user' ? 'article' : 'section', props, text, footer)))
  }
  const answerId = turn.answerId ?? `request-${turn.id}`
  const footer = [
    renderProgress(turn),
    isFinished(turn) && renderControls({ 'data-testid': 'copy-turn-action-button' }),
  ]
  return h(
    'div',
    { key: turn.key },
    renderMessage('user', turn.id, turn.number * 2 + 1, renderBubbleText(turn)),
    renderMessage('assistant', answerId, turn.number * 2 + 2, isFinished(turn) && renderAnswer(turn), footer),
  )
}

function virtualiseTurns(turns) {
  const { virtualise } = state.switches
  if (virtualise === 'unmount') return turns.slice(-2)
  if (virtualise === 'duplicate')
    return turns.flatMap((turn) => [{ ...turn, key: `${turn.key}-copy`, cards: [] }, turn])
  const isReplaced = (turn) => virtualise === 'temporary' && turn.running && turn.answerId
  return turns.map((turn) => (isReplaced(turn) ? { ...turn, id: 'fallback-turn-0', key: 'fallback' } : turn))
}

function onThreadScroll({ target }) {
  const isAtEnd = target.scrollHeight - target.scrollTop - target.clientHeight < 2
  if (isAtEnd) setStateAfter(50, { hasScrolledToEnd: true })
}

export function renderThread() {
  const skippedCount = state.conversation?.skipped ?? 0
  const turns = getVisibleTurns().map((turn, index) => ({ ...turn, key: turn.id, number: skippedCount + index }))
  return h(
    'div',
    { class: 'thread', 'data-thread-find-target': 'conversation', onscroll: onThreadScroll },
    state.history === 'unavailable-inline' && renderUnavailableBox(),
    virtualiseTurns(turns).map(isNew ? renderNewTurn : renderOldTurn),
  )
}
