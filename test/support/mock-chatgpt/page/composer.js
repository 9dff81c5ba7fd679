import { renderButton, h, renderIcon } from './dom.js'
import { createEditor, createTextarea } from './editor.js'
import { chooseHighlighted, searchMentions } from './mentions.js'
import { renderPickerTrigger } from './picker.js'
import { sendPrompt } from './send.js'
import { setState, setStateAfter, createClickRecorder, isNew, state, sendToServer } from './state.js'
import { renderStopButton } from './stop.js'
import { translate } from './translations.js'

let enableSendTimer

export function hasContent() {
  const { text, mention } = state.editor?.getContent() ?? {}
  return !!(text?.trim() || mention || state.attachment)
}

function onEdit() {
  const content = state.editor.getContent()
  const query = state.editor.getQuery()
  sendToServer('draft', content)
  searchMentions(query)
  clearTimeout(enableSendTimer)
  enableSendTimer = setStateAfter(state.switches.sendEnableMs, { canSend: true })
  setState({ canSend: false, hasInserted: state.hasInserted || (query === undefined && !!content.text.trim()) })
}

export function mountEditor() {
  const { editor, draft, pickerMs } = state.switches
  if (editor === 'none') return
  const createInput = editor === 'textarea' ? createTextarea : createEditor
  const onEnter = () => chooseHighlighted() || (hasContent() && sendPrompt())
  if (editor === 'double') state.secondEditor = createInput({ onEdit() {}, onEnter() {} })
  state.editor = createInput({ onEdit, onEnter })
  const { text = '', mention } = state.draft ?? {}
  state.editor.setContent({ text: text.replaceAll(/\n{2,}/g, '\n') || draft, mention })
  setStateAfter(pickerMs, { hasPicker: true })
}

function renderSendButton() {
  const isDisabled = !state.canSend || state.switches.sendButton === 'disabled'
  const props = isNew
    ? { 'aria-label': translate('Send') }
    : { 'aria-label': translate('Send prompt'), 'data-testid': 'send-button' }
  return h(
    'button',
    { type: 'submit', disabled: isDisabled, ...props },
    renderIcon('M9 16V6L5 10V8l5-5 5 5v2l-4-4v10z'),
  )
}

const renderVoiceButton = () =>
  renderButton(
    { 'aria-label': translate('Start Voice'), onclick: createClickRecorder('voice') },
    h('svg', { width: 16, height: 16 }, h('use', { href: '#voice-regular' })),
  )

/** On the new page, any editor content hides the Stop button. */
function renderPrimaryButton() {
  if (isNew) return hasContent() ? renderSendButton() : renderStopButton() || renderVoiceButton()
  return renderStopButton() || (hasContent() ? renderSendButton() : renderVoiceButton())
}

function renderAttachment() {
  function showInField() {
    state.editor.paste(state.attachment)
    setState({ attachment: undefined })
  }
  return h(
    'div',
    { class: 'box' },
    translate('Pasted text'),
    renderButton({ onclick: showInField }, translate('Show in text field')),
  )
}

export function renderComposer() {
  if (!state.editor) return
  function onsubmit(event) {
    event.preventDefault()
    return sendPrompt()
  }
  const hasHiddenFallback = !isNew && state.switches.editor !== 'textarea'
  return h(
    'form',
    { class: 'box', 'data-chatgpt-composer': isNew, onsubmit },
    state.attachment && renderAttachment(),
    hasHiddenFallback && h('textarea', { name: 'prompt-textarea', style: 'display: none' }),
    state.editor.host,
    state.secondEditor?.host,
    h(
      'div',
      { class: 'row' },
      renderButton(
        { 'aria-label': translate('Add files and more'), 'aria-haspopup': 'menu', 'aria-expanded': 'false' },
        '+',
      ),
      state.switches.picker !== 'oldest' && renderPickerTrigger(),
      state.switches.decoys &&
        renderButton(
          { 'aria-label': translate('Stop dictation'), onclick: createClickRecorder('dictation') },
          renderIcon(),
        ),
      renderPrimaryButton(),
    ),
  )
}
