import type { PushPayload } from '../../plugins/contracts/index.ts'

/** A notification has no buttons, so that nothing can be approved from a lock screen. */
export async function showPayload(registration: ServiceWorkerRegistration, payload: PushPayload): Promise<void> {
  const { tag, title, body, path = '/' } = payload
  // Safari ends a subscription whose messages show nothing, so a withdrawal shows a replacement and closes that.
  const options = { tag, body, data: path, icon: '/icon-192.png', silent: !title, renotify: !!title }
  await registration.showNotification(title ?? 'Backchannel', options)
  if (title) return
  for (const notification of await registration.getNotifications({ tag })) notification.close()
}

export async function openPath(clients: Clients, path: string): Promise<unknown> {
  const [client] = await clients.matchAll({ type: 'window' })
  if (!client) return clients.openWindow(path)
  client.postMessage({ path })
  return client.focus()
}
