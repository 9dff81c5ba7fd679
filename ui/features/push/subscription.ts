import { act } from '../../core/service/transport.svelte.ts'

/** Returns why this browser cannot subscribe, and what to do about it. */
export function findObstacle(): string | undefined {
  if (!isSecureContext) return 'Browsers allow push only over HTTPS. Settings → Devices shows how to get it.'
  if (!('PushManager' in window))
    return 'This browser has no push. On an iPhone, choose Share → Add to Home Screen, and turn it on in that app.'
  if (Notification.permission === 'denied')
    return "Notifications are blocked for this site. Allow them in the browser's site settings, then reload."
  return undefined
}

async function getBrowserSubscription(): Promise<PushSubscription | null> {
  return (await navigator.serviceWorker.ready).pushManager.getSubscription()
}

/** False also if the service has dropped the subscription, as after its expiry. */
export async function isSubscribed(): Promise<boolean> {
  const subscription = await getBrowserSubscription()
  return !!subscription && (await act('push.getSubscription', { endpoint: subscription.endpoint })).isSubscribed
}

export async function unsubscribe(): Promise<void> {
  const subscription = await getBrowserSubscription()
  if (!subscription) return
  await act('push.unsubscribe', { endpoint: subscription.endpoint })
  await subscription.unsubscribe()
}

export async function subscribe(): Promise<void> {
  // Safari shows the prompt only in the task of the tap.
  if ((await Notification.requestPermission()) !== 'granted') return
  // An earlier subscription may have expired, or belong to another key.
  await unsubscribe()
  const { publicKey } = await act('push.getPublicKey', {})
  const { pushManager } = await navigator.serviceWorker.ready
  const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: publicKey })
  const { p256dh = '', auth = '' } = subscription.toJSON().keys ?? {}
  await act('push.subscribe', { endpoint: subscription.endpoint, keys: { p256dh, auth } })
}
