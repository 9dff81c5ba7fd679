import { renderButton, renderChildren, h, renderIcon } from './dom.js'
import { renderDialogShell } from './notices.js'
import {
  setState,
  setStateAfter,
  isGenerating,
  isNew,
  hasPersistentFault,
  recordEvent,
  getVisibleTurns,
  state,
  sendToServer,
} from './state.js'
import { translate } from './translations.js'

const STOP_ICON_PATH =
  'M4.5 5.75C4.5 5.06 5.06 4.5 5.75 4.5h8.5c.69 0 1.25.56 1.25 1.25v8.5c0 .69-.56 1.25-1.25 1.25h-8.5z'
const getTurnAgeMs = () => Date.now() - getVisibleTurns().at(-1).startedAt
let stopButtonTimer

function stopResponse() {
  sendToServer('stop')
  setState({ optimisticTurns: state.optimisticTurns.map((turn) => ({ ...turn, running: false })) })
}

const focusCancelButton = (root) => root.querySelector('.codex-dialog form button')?.focus()

function openStopDialog() {
  setState({ stopDialogTurnId: getVisibleTurns().at(-1).id })
  focusCancelButton(document)
}

function handleStopClick() {
  const fault = state.switches.stop
  recordEvent('stops', { kind: 'click' })
  if (fault === 'ignored-once') return sendToServer('set', { stop: 'ok' })
  if (fault === 'ignored' || hasPersistentFault('stop')) return
  if (fault.startsWith('confirm')) openStopDialog()
  else stopResponse()
}

const isConfirmingStop = () => isGenerating() && state.stopDialogTurnId === getVisibleTurns().at(-1).id

export function handleEscapeWhileGenerating() {
  recordEvent('stops', { kind: 'escape' })
  if (isConfirmingStop()) setState({ stopDialogTurnId: undefined })
  else if (getTurnAgeMs() >= state.switches.escapeAfterMs) openStopDialog()
}

export function renderStopButton() {
  if (!isGenerating()) return
  const delayMs = state.switches.stopAppearsMs - getTurnAgeMs()
  clearTimeout(stopButtonTimer)
  if (delayMs > 0) return void (stopButtonTimer = setStateAfter(delayMs))
  const props = { onclick: handleStopClick, disabled: state.switches.stop === 'disabled' }
  if (state.mode === 'work')
    return renderButton({ ...props, 'data-testid': !isNew && 'end-turn-button' }, translate('End turn'))
  if (isNew) return renderButton({ ...props, 'aria-label': translate('Stop') }, renderIcon(STOP_ICON_PATH))
  return renderButton(
    { ...props, 'aria-label': translate('Stop streaming'), 'data-testid': 'stop-button' },
    renderIcon(STOP_ICON_PATH),
  )
}

function renderDialog() {
  const createAnswerHandler = (kind) => () => {
    recordEvent('stops', { kind })
    setState({ stopDialogTurnId: undefined })
    if (kind !== 'keep') stopResponse()
  }
  return renderDialogShell({
    title: translate('Stop this response?'),
    description: translate('The work so far will be kept.'),
    cancel: [translate('Keep thinking'), createAnswerHandler('keep')],
    middleButton:
      state.switches.stop === 'confirm-answer-now' &&
      renderButton({ onclick: createAnswerHandler('answer-now') }, translate('Answer now')),
    submit: [translate('Stop'), createAnswerHandler('confirm')],
  })
}

export function renderStopDialog() {
  if (!isConfirmingStop()) return
  if (state.switches.stop !== 'confirm-iframe') return renderDialog()
  function onload({ target: { contentDocument } }) {
    contentDocument.head.append(document.querySelector('style').cloneNode(true))
    renderChildren(contentDocument.body, renderDialog())
    focusCancelButton(contentDocument)
  }
  return h('iframe', { class: 'cover', srcdoc: '<!doctype html>', onload })
}
