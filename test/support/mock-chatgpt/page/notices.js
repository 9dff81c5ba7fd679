import { renderButton, h, renderIcon } from './dom.js'
import { setState, createClickRecorder, recordEvent, state } from './state.js'
import { translate } from './translations.js'

const TOO_LONG = 'The conversation is too long, please start a new one.'
const MAX_LENGTH_REACHED =
  "You've reached the maximum length for this conversation, but you can keep talking by starting a new chat."
const UNAVAILABLE = 'Could not load this ChatGPT conversation'
const TURN_ERRORS = {
  'response-error': 'Something went wrong. If this issue persists, contact us at help.openai.com.',
  'delivery-timeout': 'Message delivery timed out. Please try again.',
  'too-long': 'The message you submitted was too long, please edit it and resubmit.',
  'invalid-body': 'Invalid conversation body',
}

/** Error messages quoted inside an answer, which must not be detected as errors. */
export const renderQuotedFailures = () =>
  [
    TOO_LONG,
    MAX_LENGTH_REACHED,
    UNAVAILABLE,
    ...Object.values(TURN_ERRORS),
    'Too many requests',
    'Your session has expired',
  ]
    .concat('Suspicious activity detected', 'Please secure your account.', 'Log in', 'Verify you are human')
    .map((text) => h('p', {}, translate(text)))

const renderRetryButton = (props) =>
  renderButton({ onclick: createClickRecorder('retry'), ...props }, translate('Retry'))
const renderLoginLink = () => h('a', { href: '/auth/login' }, translate('Log in'))

const renderModal = (title, ...body) => [
  h('div', { class: 'cover' }),
  h('div', { role: 'dialog', 'aria-modal': 'true', class: 'modal' }, h('h2', {}, translate(title)), body),
]

/** The shell that the Stop confirmation shares with other dialogs. */
export function renderDialogShell({ title, description, cancel, middleButton, submit }) {
  function onsubmit(event) {
    event.preventDefault()
    submit[1]()
  }
  const aria = { 'aria-modal': 'true', 'aria-labelledby': 'radix-_r_7a_', 'aria-describedby': 'radix-_r_7b_' }
  return [
    h('div', { class: 'codex-dialog-overlay cover', 'data-state': 'open' }),
    h(
      'div',
      { class: 'codex-dialog modal', role: 'dialog', 'data-state': 'open', ...aria },
      h(
        'form',
        { onsubmit },
        h('h2', { id: aria['aria-labelledby'], class: 'sr-only' }, title),
        h('p', { id: aria['aria-describedby'], class: 'sr-only' }, description),
        h('div', { 'aria-hidden': 'true' }, title),
        h(
          'div',
          { class: 'row' },
          renderButton({ onclick: cancel[1] }, cancel[0]),
          middleButton,
          h('button', { type: 'submit' }, submit[0]),
        ),
      ),
      renderButton({ 'aria-label': translate('Close'), onclick: cancel[1] }, renderIcon()),
    ),
  ]
}

const getCurrentNotice = () => state.notice ?? (state.isDismissed ? null : state.switches.notice)

function dismissNotice(name) {
  recordEvent('clicks', { name })
  setState({ notice: undefined, isDismissed: true })
}

const BANNERS = {
  'length-limit': () =>
    h('aside', { role: 'alert', class: 'box' }, h('div', {}, translate(TOO_LONG)), renderRetryButton()),
  'length-banner': () =>
    h(
      'div',
      { class: 'box' },
      h('div', {}, translate(MAX_LENGTH_REACHED)),
      renderButton({ onclick: createClickRecorder('start-new-chat') }, translate('Start new chat')),
    ),
  'session-expired-alert': () => h('div', { role: 'alert', class: 'box' }, translate('Your session has expired')),
  subscription: () => h('div', { role: 'alert', class: 'box' }, translate('Failed to load subscription')),
}

const DIALOGS = {
  'rate-limit': () =>
    renderModal(
      'Too many requests',
      h('p', {}, translate("You're making requests too quickly. Please wait a few minutes.")),
      renderButton({ onclick: () => dismissNotice('got-it') }, translate('Got it')),
    ),
  'session-expired': () => renderModal('Your session has expired', renderButton({}, translate('Log in'))),
  'account-block': () =>
    renderModal('Suspicious activity detected', h('p', {}, translate('Please secure your account.'))),
  'account-chooser': () =>
    renderModal('Welcome back', renderButton({}, `${state.switches.account}@example.test`), renderLoginLink()),
  'other-dialog': () =>
    renderDialogShell({
      title: translate('Delete chat?'),
      description: translate('This cannot be undone.'),
      cancel: [translate('Cancel'), () => dismissNotice('cancel')],
      submit: [translate('Delete'), () => dismissNotice('delete')],
    }),
}

export const renderBanner = () => BANNERS[getCurrentNotice()]?.()
export const renderNoticeDialog = () => DIALOGS[getCurrentNotice()]?.()

export const renderHiddenNotices = () =>
  state.switches.decoys &&
  h(
    'div',
    { style: 'display: none' },
    BANNERS['length-limit'](),
    DIALOGS['rate-limit'](),
    DIALOGS['session-expired'](),
    renderLoginLink(),
  )

export const renderGuestLinks = () => [renderLoginLink(), renderButton({}, translate('Sign up for free'))]

export const renderUnavailablePage = () =>
  h('div', { class: 'centred' }, h('div', {}, translate(UNAVAILABLE)), renderRetryButton())
export const renderUnavailableBox = () =>
  h(
    'div',
    { class: 'box border' },
    h('div', {}, translate(UNAVAILABLE)),
    renderRetryButton({ disabled: state.switches.retryAfter !== null }),
  )

export const renderTurnError = (error) =>
  h(
    'div',
    { class: 'box', role: error === 'too-long' && 'alert' },
    h('div', {}, translate(TURN_ERRORS[error])),
    error !== 'too-long' && renderRetryButton({ 'data-testid': 'regenerate-thread-error-button' }),
  )
