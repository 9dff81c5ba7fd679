import { cacheShell, respondFromCache } from './shell-cache.ts'
import { openPath, showPayload } from './notifications.ts'

const worker = self as unknown as ServiceWorkerGlobalScope

/** The static routing API, which some browsers lack. */
type InstallEvent = ExtendableEvent & { addRoutes?(rule: object): Promise<void> }

worker.addEventListener('install', (event: InstallEvent) => {
  // Saves each action the detour through this worker.
  void event.addRoutes?.({ condition: { urlPattern: '/api/*' }, source: 'network' })
  event.waitUntil(cacheShell().then(() => worker.skipWaiting()))
})
worker.addEventListener('activate', (event) => event.waitUntil(worker.clients.claim()))
worker.addEventListener('fetch', respondFromCache)
worker.addEventListener('push', (event) => event.waitUntil(showPayload(worker.registration, event.data!.json())))
worker.addEventListener('notificationclick', (event) => {
  event.notification.close()
  event.waitUntil(openPath(worker.clients, event.notification.data as string))
})
