import { readStored, writeStored } from '../components/local-storage.ts'
import { encryptStoredContent } from './stored-content.ts'

const PAIRING_PREFIX = 'pair='
const MIN_TOKEN_LENGTH = 32

/** Removes the fragment from the URL and returns it, so that screenshots and copied links do not leak its secret. */
function extractFragment(): string | undefined {
  const fragment = location.hash.slice(1)
  if (fragment) history.replaceState(null, '', location.pathname + location.search)
  return fragment || undefined
}

/** Notifications contain chat text, and a signed-out browser receives no withdrawal. */
async function closeNotifications(): Promise<void> {
  const registration = await navigator.serviceWorker?.getRegistration()
  for (const notification of (await registration?.getNotifications()) ?? []) notification.close()
}

const fragment = extractFragment()
const isPairingLink = fragment?.startsWith(PAIRING_PREFIX)
/** The code of the pairing link with which the page was opened. */
export const pairingCode = isPairingLink ? fragment?.slice(PAIRING_PREFIX.length) : undefined

class Session {
  token = $state((isPairingLink ? undefined : fragment) ?? readStored<string>('token'))
  wasRejected = $state(false)
  pairingError = $state<string>()
  /** Whether a token that this browser had stored was revoked. */
  isSignedOut = $state(readStored<boolean>('is-signed-out') ?? false)
  /** The page is about to reload, which would discard anything typed into the sign-in form. */
  isSigningOut = $state(false)
  #isSaved = false

  /** Stores the token only once the service accepts it, so that a stale link cannot overwrite a valid token. */
  handleTokenAccepted(): void {
    if (this.#isSaved || !this.token) return
    writeStored('token', this.token)
    writeStored('is-signed-out', undefined)
    this.#isSaved = true
  }

  /** Signs in with a token that the service has just issued. */
  setToken(token: string): void {
    this.token = token
    this.#isSaved = false
    this.handleTokenAccepted()
  }

  handleTokenRejected(): void {
    if (!this.token) return
    const storedToken = readStored<string>('token')
    if (storedToken && storedToken !== this.token) return location.reload()
    this.token = undefined
    if (storedToken || this.#isSaved) void this.#signOut()
    else this.wasRejected = true
  }

  /** Ends with a reload, which discards all content in memory, including that of third-party modules. */
  async #signOut(): Promise<void> {
    this.isSigningOut = true
    writeStored('token', undefined)
    writeStored('is-signed-out', true)
    await encryptStoredContent().catch(console.error)
    await closeNotifications().catch(console.error)
    location.reload()
  }

  /** `input` is a private link, a pairing link, or the bare token or code of one. */
  signIn(input: string): void {
    const secret = input.replaceAll(/\s/g, '').replace(/^.*#/, '')
    const isBareCode = !input.includes('#') && secret.length < MIN_TOKEN_LENGTH
    location.replace(`#${isBareCode ? PAIRING_PREFIX : ''}${secret}`)
  }
}

export const session = new Session()

// Opening a link in a tab that already shows the app changes only the fragment, which loads nothing.
addEventListener('hashchange', () => {
  if (location.hash) location.reload()
})
