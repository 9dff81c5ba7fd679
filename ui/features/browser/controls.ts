import type { browserActions, BrowserStatus } from '../../../plugins/contracts/index.ts'

export interface Control {
  label: string
  actions: (keyof typeof browserActions)[]
  successMessage?: string
  isPrimary?: boolean
  /** The control stays enabled while another control's action is pending. */
  canInterrupt?: boolean
}

const STATE_LABELS = {
  not_installed: 'Not installed',
  installing: 'Downloading Chromium',
  stopped: 'Stopped',
  starting: 'Starting',
  running: 'Running',
  failed: 'Not working',
}
const SESSION_LABELS = { unknown: '', signed_in: ', signed in', signed_out: ', signed out' }

export const getStatusLabel = ({ state, session, isSigningIn }: BrowserStatus): string =>
  isSigningIn
    ? 'Waiting for you to sign in'
    : STATE_LABELS[state] + (state === 'running' ? SESSION_LABELS[session] : '')

export function getStatusHint({ state, session, isSigningIn, needsRestart }: BrowserStatus): string {
  if (state === 'not_installed') return 'A browser of its own lets Backchannel start and wake ChatGPT conversations.'
  if (state === 'stopped') return 'No ChatGPT conversation is woken until you start it.'
  if (state !== 'running') return ''
  if (isSigningIn) return 'Sign in to ChatGPT in the window that has opened, then finish here. Wakes wait until then.'
  if (needsRestart) return 'Restart it to apply an update or changed settings. The sign-in is kept.'
  return session === 'signed_in'
    ? 'Pair a chat in its settings, or start one with New chat.'
    : 'Sign in opens a window on the computer that runs Backchannel.'
}

const INSTALL: Control = { label: 'Install', actions: ['browser.install'] }
const REINSTALL: Control = { ...INSTALL, label: 'Install again', successMessage: 'Installed. The sign-in is kept.' }
const START: Control = { label: 'Start browser', actions: ['browser.start'], isPrimary: true }
const STOP: Control = { label: 'Stop browser', actions: ['browser.stop'], canInterrupt: true }
const RESTART: Control = { label: 'Restart browser', actions: ['browser.stop', 'browser.start'], isPrimary: true }

export function getControls({ state, session, isSigningIn, needsRestart }: BrowserStatus): Control[] {
  if (state === 'not_installed') return [{ ...INSTALL, isPrimary: true }]
  if (state === 'installing') return []
  if (state === 'stopped') return [START, REINSTALL]
  if (state === 'starting') return [STOP]
  if (state === 'failed') return [RESTART, REINSTALL, STOP]
  if (isSigningIn) return [{ ...START, label: 'Finish sign-in' }, STOP]
  return [
    ...(needsRestart ? [RESTART] : []),
    { label: 'Sign in', actions: ['browser.login'], isPrimary: !needsRestart && session !== 'signed_in' },
    { label: 'Refresh models', actions: ['browser.refreshModels'], successMessage: 'The models were read again.' },
    {
      label: 'Refresh connector',
      actions: ['browser.refreshConnector'],
      successMessage: 'The connector is refreshed.',
    },
    { label: 'Inspect page', actions: ['browser.inspect'] },
    STOP,
  ]
}
