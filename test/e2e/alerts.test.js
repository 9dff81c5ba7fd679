// Settings drafts and view reports, in the built app. The service runs in this process, on the fake clock.
import { expect, it } from 'vitest'
import { startAlertingService } from '../support/alerts.js'
import { DESKTOP, useBrowser } from '../support/browser.js'
import { startReceiver } from '../support/receiver.js'

const openPage = useBrowser()

const waitForViewReport = (page, matches = () => true) =>
  page.waitForResponse(
    (response) => response.url().endsWith('reportView') && matches(response.request().postDataJSON()),
  )

it('raises no alert for a visible chat, but does once the page is idle or closed', async () => {
  const { chat, receiveAlerts } = await startAlertingService({ events: { offline: false } })
  const firstReport = Promise.withResolvers()
  async function prepare(page) {
    await page.clock.install()
    firstReport.resolve(waitForViewReport(page))
  }
  const { page, expectVisibleText, link } = await openPage(chat.url(), { ...DESKTOP, prepare })
  await firstReport.promise
  async function askQuestion(message) {
    await chat.steer('Go on')
    await chat.call('chat_read')
    await chat.call('chat_write', { message, question: true })
  }

  await askQuestion('Which compiler?')
  await expectVisibleText('Which compiler?')
  expect(await receiveAlerts()).toEqual([])
  await Promise.all([waitForViewReport(page, ({ seenSeq }) => seenSeq > 0), page.mouse.move(600, 300)])
  await Promise.all([waitForViewReport(page, ({ isVisible }) => !isVisible), link('Settings').click()])
  expect(await receiveAlerts()).toEqual([])

  await Promise.all([waitForViewReport(page, ({ isVisible }) => isVisible), page.goBack()])
  await askQuestion('Which linker?')
  await expectVisibleText('Which linker?')
  expect(await receiveAlerts()).toEqual([])
  await Promise.all([waitForViewReport(page, ({ isVisible }) => !isVisible), page.clock.fastForward(120_000)])
  expect(await receiveAlerts()).toEqual(['Needs your answer: Build'])

  await Promise.all([waitForViewReport(page, ({ isVisible }) => isVisible), page.mouse.move(620, 320)])
  await page.close()
  await askQuestion('Which target?')
  await expect.poll(receiveAlerts).toEqual(['Needs your answer: Build'])
})

it('adds a second URL, tests it without an explicit save, and removes the first', async () => {
  const { service, chat, receiver } = await startAlertingService()
  const secondReceiver = await startReceiver()
  const { page, expectVisibleText, link, button } = await openPage(chat.url())
  await link('Settings').click()
  await link('Notifications').click()
  await page.route('**/api/settings.*', (route) => setTimeout(() => route.continue(), 200))

  await page.getByLabel('Apprise URLs').fill('no-scheme')
  await button('Send a test').click()
  await expectVisibleText('No test was sent')
  await page.getByLabel('Apprise URLs').fill(secondReceiver.url)
  await button('Send a test').click()
  await expect.poll(() => [receiver.requests, secondReceiver.requests]).toEqual([1, 1])

  await button('Remove URL 1 (json)').dblclick()
  await expect.poll(() => service.kernel.config.saved.agentChat.notifications.urls).toEqual([secondReceiver.url])
  expect(await page.content()).not.toContain('hush')
})

it('saves a field when navigating by link, Back or reload, or shows the error', async () => {
  const { service, chat } = await startAlertingService()
  const { page, expectVisibleText, link } = await openPage(chat.url())
  // The token is stored after the first response.
  await expectVisibleText('Build')
  const field = page.getByLabel('Turn budget')
  const navigationMethods = {
    link: () => link('Notifications').click(),
    back: () => page.goBack(),
    reload: () => page.reload(),
  }
  let turnBudget = 10
  for (const [name, leaveField] of Object.entries(navigationMethods)) {
    for (const isValid of [true, false]) {
      await page.goto(chat.url().split('#')[0])
      await link('Settings').click()
      await field.fill(isValid ? String(++turnBudget) : '-5')
      await leaveField()
      if (!isValid) await expectVisibleText(/Turn budget\. Not saved: .*got -5/)
      await expect.poll(() => service.kernel.config.saved.goals.turnBudget, { message: name }).toBe(turnBudget)
    }
  }

  await field.fill('77')
  await page.goto('about:blank')
  await expect.poll(() => service.kernel.config.saved.goals.turnBudget).toBe(77)
})
