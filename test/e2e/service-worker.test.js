import { expect, it } from 'vitest'
import { PHONE, useBrowser } from '../support/browser.js'
import { OTHER_HOST } from '../support/chromium.js'
import { findChromium } from '../support/programs.js'
import { startPushService } from '../support/push-service.js'
import { startWorkingChat } from '../support/service.js'

// The headless shell shows no notifications.
const openPage = useBrowser(findChromium())

async function openControlledChat(options) {
  const { service, chat } = await startWorkingChat()
  const { origin, token } = service.owner()
  const app = await openPage(`${origin}/chats/${chat.chatId}#${token}`, {
    ...PHONE,
    serviceWorkers: 'allow',
    ...options,
  })
  await app.page.waitForFunction(() => navigator.serviceWorker.controller)
  return { service, chat, app, page: app.page }
}

const listCachedPaths = (page) =>
  page.evaluate(async () => (await (await caches.open('shell')).keys()).map(({ url }) => new URL(url).pathname))

const cacheOutdatedPage = (page) =>
  page.evaluate(async () => {
    const cache = await caches.open('shell')
    const entryPath = document.querySelector('script[type=module]').getAttribute('src')
    const html = await (await cache.match('/', { ignoreVary: true })).text()
    // The query makes it another build to the service, and keeps it loadable.
    const oldPage = html.replace(entryPath, `${entryPath}?old`)
    await cache.put('/', new Response(oldPage, { headers: { 'content-type': 'text/html' } }))
  })

/** Chromium's own push service is on the internet, so the subscription is one of the loopback service. */
const createPushOptions = (subscriber) => ({
  permissions: ['notifications'],
  prepare: (page) =>
    page.addInitScript(({ endpoint, keys }) => {
      const subscription = { endpoint, toJSON: () => ({ endpoint, keys }), unsubscribe: async () => true }
      PushManager.prototype.getSubscription = async () => (sessionStorage.isSubscribed ? subscription : null)
      PushManager.prototype.subscribe = async () => {
        sessionStorage.isSubscribed = true
        return subscription
      }
    }, subscriber.subscription),
})

it('opens offline with the outbox and the draft, and sends each message once when the service is back', async () => {
  const { service, chat, app, page } = await openControlledChat()
  service.configure({ agentChat: { port: service.owner().port } })
  await service.stop()
  await app.type('Before the reload', 'Tab')
  await app.button('Send').click()
  await app.composer.fill('A draft')

  await page.goto(new URL('/chats', page.url()).href)
  await page.getByRole('link', { name: 'Unsent Before the reload' }).waitFor()
  await page.getByRole('link', { name: 'Draft A draft' }).click()
  await page.reload()
  await page.getByRole('log').getByText('Before the reload').waitFor()
  expect(await app.composer.inputValue()).toBe('A draft')
  await app.button('Queue').dblclick()

  await service.start()
  await app.entry('On it.').waitFor()
  await expect.poll(chat.queued).toEqual(['Before the reload', 'A draft'])
  expect((await listCachedPaths(page)).filter((path) => !/^\/($|assets\/|icon|manifest)/.test(path))).toEqual([])
})

it('replaces a cached app of an older build before any of its actions runs', async () => {
  const { service, chat, app, page } = await openControlledChat()
  await cacheOutdatedPage(page)
  const oldAppStatuses = []
  page.on('response', (response) => {
    if (response.request().headers()['backchannel-app']?.endsWith('?old')) oldAppStatuses.push(response.status())
  })
  await page.reload()
  await app.entry('On it.').waitFor()
  expect([...new Set(oldAppStatuses)]).toEqual([503])
  expect((await service.act('chat.view', { chatId: chat.chatId })).chat.id).toBe(chat.chatId)
})

it('opens a pairing link with the current build, and says so if the service is unreachable', async () => {
  const { service, app, page } = await openControlledChat()
  const { url } = await service.act('device.createPairingCode')
  service.configure({ agentChat: { port: service.owner().port } })
  await service.stop()
  await page.evaluate(() => localStorage.clear())
  await page.goto(url)
  await app.expectVisibleText('Backchannel does not answer')

  await cacheOutdatedPage(page)
  await page.goto('about:blank')
  await service.start()
  const response = await page.goto((await service.act('device.createPairingCode')).url)
  expect(await response.text()).not.toContain('?old')
  await expect.poll(async () => (await service.act('device.list')).devices).toHaveLength(1)
})

it('sends what a closed tab left unsent, and not what another tab cancelled', async () => {
  const { service, chat, app, page } = await openControlledChat()
  service.configure({ agentChat: { port: service.owner().port } })
  await service.stop()
  await app.type('Cancelled', 'Tab')
  await app.button('Send').click()
  const otherTab = await page.context().newPage()
  await otherTab.goto(page.url())
  await app.button('Cancel sending', otherTab).click()
  await otherTab.getByLabel('Message', { exact: true }).fill('From a closed tab')
  await app.button('Queue', otherTab).click()
  await otherTab.close()

  await service.start()
  await expect.poll(chat.queued).toEqual(['From a closed tab'])
  await expect.poll(() => app.composer.inputValue()).toBe('Cancelled')
})

it('ends push and closes the notifications of a revoked device that had subscribed with the private link', async () => {
  const subscriber = (await startPushService()).createSubscriber()
  const { service, app, page } = await openControlledChat(createPushOptions(subscriber))
  const getSubscription = () => service.act('push.getSubscription', { endpoint: subscriber.subscription.endpoint })
  await page.goto(new URL('/settings/notifications', page.url()).href)
  await app.button('Turn on').click()
  await app.button('Turn off').waitFor()
  await page.goto((await service.act('device.createPairingCode')).url)
  await app.link('Settings').waitFor()
  expect(await getSubscription()).toEqual({ isSubscribed: true })
  const countNotifications = () =>
    page.evaluate(async () => (await (await navigator.serviceWorker.ready).getNotifications()).length)
  await page.evaluate(async () => (await navigator.serviceWorker.ready).showNotification('Deploy now?'))
  await expect.poll(countNotifications).toBe(1)

  const { devices } = await service.act('device.list')
  await service.act('device.revoke', { id: devices[0].id })
  await app.expectVisibleText('You are signed out')
  expect.soft(await getSubscription()).toEqual({ isSubscribed: false })
  await expect.poll(countNotifications).toBe(0)
})

it('subscribes in Settings, shows what the push service received, and removes it after the answer', async () => {
  const subscriber = (await startPushService()).createSubscriber()
  const { service, chat, app, page } = await openControlledChat(createPushOptions(subscriber))
  const devtools = await page.context().newCDPSession(page)
  const registration = Promise.withResolvers()
  devtools.on(
    'ServiceWorker.workerRegistrationUpdated',
    ({ registrations: [first] }) => first && registration.resolve(first),
  )
  await page.goto(new URL('/settings/notifications', page.url()).href)
  await devtools.send('ServiceWorker.enable')
  await app.button('Turn on').click()
  await app.button('Turn off').waitFor()

  // Chromium's `getNotifications` can delete a notification that is not yet displayed, so wait for each one.
  const [worker] = page.context().serviceWorkers()
  await worker.evaluate(() => {
    const showNotification = self.registration.showNotification.bind(self.registration)
    self.registration.showNotification = (...args) => showNotification(...args).then(() => (self.isShown = true))
  })
  async function forwardMessage(index) {
    await worker.evaluate(() => (self.isShown = false))
    await expect.poll(() => service.clock.pass(2000).then(() => subscriber.messages[index])).toBeDefined()
    const { registrationId } = await registration.promise
    const data = JSON.stringify(subscriber.messages[index].payload)
    await devtools.send('ServiceWorker.deliverPushMessage', { origin: service.owner().origin, registrationId, data })
    await expect.poll(() => worker.evaluate(() => self.isShown)).toBe(true)
  }
  const listNotifications = () =>
    page.evaluate(async () => {
      const notifications = await (await navigator.serviceWorker.ready).getNotifications()
      return notifications.map(({ body, data, actions }) => ({ body, data, actions }))
    })
  await chat.call('chat_write', { message: 'Deploy now?', options: ['Yes', 'No'] })
  await forwardMessage(0)
  await expect.poll(listNotifications).toEqual([{ body: 'Deploy now?', data: `/chats/${chat.chatId}`, actions: [] }])

  await worker.evaluate(async () => {
    const [notification] = await self.registration.getNotifications()
    // Only a real tap may extend the event or focus a window.
    self.WindowClient.prototype.focus = async () => {}
    const event = new self.NotificationEvent('notificationclick', { notification })
    self.dispatchEvent(Object.assign(event, { waitUntil() {} }))
  })
  await app.button('Yes').waitFor()
  await forwardMessage(0)
  await expect.poll(listNotifications).toHaveLength(1)
  await app.button('Yes').click()
  await forwardMessage(1)
  await expect.poll(listNotifications).toEqual([])
})

it('says why push is not available over plain HTTP or without permission', async () => {
  const { service } = await startWorkingChat({ config: { allowedHosts: [OTHER_HOST] } })
  const { origin, port, token } = service.owner()
  const insecureApp = await openPage(`http://${OTHER_HOST}:${port}/settings/notifications#${token}`, PHONE)
  await insecureApp.expectVisibleText('Browsers allow push only over HTTPS')
  const blockedApp = await openPage(`${origin}/settings/notifications#${token}`, { ...PHONE, serviceWorkers: 'allow' })
  await blockedApp.expectVisibleText('Notifications are blocked for this site')
})
