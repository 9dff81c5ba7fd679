import { mount } from 'svelte'
import './core/theme.css'
import { suppressRepeatedClicks } from './core/components/repeated-clicks.ts'
import { act } from './core/service/transport.svelte.ts'
import { pairingCode, session } from './core/service/session.svelte.ts'
import { decryptStoredContent, encryptStoredContent, hasEncryptedContent } from './core/service/stored-content.ts'
import App from './core/shell/App.svelte'
import { slots } from './core/slots/registry.svelte.ts'
import { features } from './features/index.ts'

/** Decrypts the stored content if signed in, and otherwise finishes a sign-out that was interrupted. */
async function prepareStoredContent(): Promise<void> {
  if (session.token) await decryptStoredContent((await act('drafts.getKey', {})).key)
  else await encryptStoredContent()
}

async function startApp(): Promise<void> {
  if (pairingCode) {
    const pairing = await import('./core/service/device-pairing.ts').catch(() => undefined)
    if (pairing) await pairing.pairDevice(pairingCode)
    else session.pairingError = 'Backchannel does not answer. Open the link again when it is back.'
  }
  const needsDecryption = session.token && hasEncryptedContent()
  // After a failure the stored entries are unchanged, and the next page load retries.
  const preparation = prepareStoredContent().catch(() => {})
  if (needsDecryption) await preparation
  suppressRepeatedClicks()
  slots.features = features
  mount(App, { target: document.body })
}

void startApp()
