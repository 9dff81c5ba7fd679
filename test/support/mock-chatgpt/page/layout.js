import { renderApprovalMenu, getVisibleCards } from './approvals.js'
import { renderComposer } from './composer.js'
import { renderButton, h } from './dom.js'
import { renderMentionMenu } from './mentions.js'
import {
  renderBanner,
  renderGuestLinks,
  renderHiddenNotices,
  renderNoticeDialog,
  renderUnavailablePage,
} from './notices.js'
import { renderPickerMenu, renderPickerTrigger } from './picker.js'
import { renderConnectorSettings } from './settings.js'
import { bootData, setState, createClickRecorder, isNew, recordEvent, getVisibleTurns, state } from './state.js'
import { renderStopDialog } from './stop.js'
import { renderThread } from './thread.js'
import { translate } from './translations.js'

/** Conversations are named after the connector, and on the old page their links look like rows of the @ menu. */
function renderSidebar() {
  const renderLink = (href, ...text) =>
    h('a', { href, class: !isNew && '__menu-item', tabindex: 0, onclick: createClickRecorder('sidebar') }, text)
  const title = state.switches.connectors[0]?.name ?? 'Untitled'
  const renderEntry = ({ path, work }) =>
    renderLink(path, h('div', {}, title), work && !isNew && h('span', {}, translate('Work')))
  return h(
    'nav',
    {},
    renderLink('/', translate('New chat')),
    state.sidebar?.map(renderEntry),
    !bootData.isGuest &&
      renderButton(
        { 'data-testid': !isNew && 'accounts-profile-button', 'aria-haspopup': 'menu' },
        state.switches.account,
      ),
  )
}

function renderModeSwitch() {
  function renderOption(mode, label) {
    const isOn = String(state.mode === mode)
    function onclick() {
      recordEvent('clicks', { name: 'mode', mode })
      setState({ mode })
    }
    return renderButton(
      { onclick, ...(isNew ? { 'aria-pressed': isOn } : { role: 'radio', 'aria-checked': isOn }) },
      translate(label),
    )
  }
  return h('div', { role: isNew ? 'group' : 'radiogroup' }, renderOption('chat', 'Chat'), renderOption('work', 'Work'))
}

function renderMain() {
  const props = { 'data-app-shell-focus-area': 'main' }
  if (bootData.settingsAppId) return h('main', props, renderConnectorSettings())
  if (state.history === 'unavailable') return h('main', props, renderUnavailablePage())
  const isNewChat = !state.conversationId && getVisibleTurns().length === 0 && !bootData.isGuest
  const header = h(
    'header',
    { class: 'row' },
    state.switches.picker === 'oldest' && renderPickerTrigger(),
    isNewChat && renderModeSwitch(),
    bootData.isGuest && renderGuestLinks(),
  )
  return h('main', props, header, renderThread(), renderBanner(), renderComposer())
}

export const renderLayout = () => [
  h('div', { class: 'shell' }, renderSidebar(), renderMain()),
  renderHiddenNotices(),
  renderMentionMenu(),
  renderPickerMenu(),
  getVisibleTurns().flatMap(getVisibleCards).map(renderApprovalMenu),
  renderStopDialog(),
  renderNoticeDialog(),
]
