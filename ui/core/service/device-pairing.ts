import type { OwnerClient } from '../../../plugins/contracts/index.ts'
import { showToast } from '../components/toasts.svelte.ts'
import { createClient, type ActionError } from './client.ts'
import { session } from './session.svelte.ts'

/** The first match applies, because a user agent string also names the products that it is compatible with. */
const PLATFORMS = {
  iPhone: /iPhone/,
  iPad: /iPad/,
  Android: /Android/,
  Mac: /Macintosh/,
  Windows: /Windows/,
  ChromeOS: /CrOS/,
  Linux: /Linux/,
}
const BROWSERS = { Edge: /Edg\w*\//, Firefox: /Firefox|FxiOS/, Chrome: /Chrome|CriOS/, Safari: /Safari/ }

const findUserAgentMatch = (patterns: Record<string, RegExp>): string | undefined =>
  Object.entries(patterns).find(([, pattern]) => pattern.test(navigator.userAgent))?.[0]

function getDeviceName(): string {
  const client = matchMedia('(display-mode: standalone)').matches ? 'App' : (findUserAgentMatch(BROWSERS) ?? 'Browser')
  const platform = findUserAgentMatch(PLATFORMS)
  return platform ? `${client} on ${platform}` : client
}

/** Assigns a push subscription made under the private link to the device, so that revoking the device ends it. */
async function reassignPushSubscription(act: OwnerClient): Promise<void> {
  const registration = await navigator.serviceWorker?.getRegistration()
  const subscription = await registration?.pushManager?.getSubscription()
  if (!subscription) return
  const { endpoint } = subscription
  const { p256dh = '', auth = '' } = subscription.toJSON().keys ?? {}
  const { isSubscribed } = await act('push.getSubscription', { endpoint })
  if (isSubscribed) await act('push.subscribe', { endpoint, keys: { p256dh, auth } })
}

/** Exchanges `code` for this browser's own token. A browser that is already paired keeps its token. Never rejects. */
export async function pairDevice(code: string): Promise<void> {
  // Not the transport's client, for which a rejected token means a sign-out.
  const act = createClient({ token: () => session.token })
  const deviceList = session.token ? await act('device.list', {}).catch(() => undefined) : undefined
  if (deviceList?.currentId) return showToast('This device is already paired.')
  try {
    session.setToken((await act('device.pair', { code, name: getDeviceName() })).token)
    await reassignPushSubscription(act).catch(console.error)
  } catch (error) {
    const { code: errorCode, message } = error as ActionError
    // Without the plugin, `device.pair` is an unknown action, which needs a token.
    const isDisabled = errorCode === 'unauthorized' || errorCode === 'unknown_action'
    session.pairingError = isDisabled ? 'Pairing is turned off. Use the private link.' : message
    if (deviceList) showToast(session.pairingError)
  }
}
