import { expect, it } from 'vitest'
import { DESKTOP, useBrowser } from '../support/browser.js'
import { startSubscriber } from '../support/event-subscriber.js'

const openPage = useBrowser()

it('gives the line to paste, shows the subscription, and ends it', async () => {
  const { service, receiver, subscribe } = await startSubscriber()
  const chat = await service.openChat('On it.')
  const { page, button } = await openPage(chat.url(), DESKTOP)
  await button('Chat menu').click()
  await page.getByRole('menuitem', { name: 'Wake by events' }).click()
  await button('Get the line').click()
  const dialog = page.getByRole('dialog', { name: 'Wake by events' })
  const [, handle] = /handle "(.+?)"/.exec(await dialog.locator('code').innerText())

  const { nextEvent } = await subscribe(handle)
  await dialog.getByText(`Events go to 127.0.0.1:${receiver.port}`).waitFor()
  await button('Close').click()
  await page.getByRole('button', { name: /^Subscribed until .*2030/ }).click()
  await button('End subscription').click()
  await expect(nextEvent()).rejects.toThrow('The owner ended the subscription.')
  await page.getByText(/^Subscribed until/).waitFor({ state: 'detached' })
})
