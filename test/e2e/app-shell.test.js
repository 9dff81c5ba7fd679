import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { PHONE, useBrowser } from '../support/browser.js'
import { startBuiltService } from '../support/built.js'
import { createTempDirectory } from '../support/directories.js'
import { createPng } from '../support/images.js'
import { useSharedService } from '../support/shared-service.js'

const openPage = useBrowser()
const service = useSharedService({ commandAgents: { failing: { start: ['false'] } } })

describe('signing out', () => {
  const serializePageState = (page) =>
    page.evaluate(
      () => document.documentElement.outerHTML + JSON.stringify([Object.entries(localStorage), history.state]),
    )

  it.each(['open', 'closed'])(
    'hides all content while the app is %s, and restores drafts at sign-in',
    async (state) => {
      await service.openChat('Unread secret')
      const chat = await service.openChat('Transcript secret')
      const owner = await openPage(chat.url())
      await owner.page.route('**/api/chat.send', (route) => route.abort())
      await owner.type('outbox secret')
      await owner.composer.fill('draft secret')
      await owner.button('Search').click()
      await owner.page.getByLabel('Search for').fill('secret')
      await owner.page
        .getByRole('option', { name: /Transcript secret/ })
        .first()
        .waitFor()

      const chatUrl = owner.page.url()
      if (state === 'closed') await owner.page.goto('about:blank')
      const reloadPromise = owner.page.waitForFunction(
        () => performance.getEntriesByType('navigation')[0].type === 'reload',
      )
      const { token } = await service.act('token.rotate')
      if (state === 'closed') await owner.page.goto(chatUrl, { waitUntil: 'commit' })
      await reloadPromise
      await owner.expectVisibleText('You are signed out')
      expect(await serializePageState(owner.page)).not.toMatch(/secret|encryption-key/)
      expect(await owner.page.title()).toBe('Backchannel')

      await owner.page.unrouteAll({ behavior: 'ignoreErrors' })
      await owner.page.getByLabel('Private link').fill(token)
      await owner.button('Open').click()
      await expect.poll(chat.queued).toEqual(['outbox secret'])
      expect(await owner.composer.inputValue()).toBe('draft secret')
    },
  )
})

describe('Back', () => {
  it('closes the image viewer, skips a dialog that is already closed, and keeps the scroll position of the list', async () => {
    const chat = await service.openChat('Oldest chat')
    const files = [{ name: 'shot.png', base64: (await createPng()).toString('base64') }]
    await chat.call('chat_write', { message: 'Screenshot', files })
    await Promise.all(Array.from({ length: 45 }, (_, index) => service.openChat(`Chat ${index}`)))
    const { origin, token } = service.owner()
    const owner = await openPage(`${origin}/chats#${token}`, PHONE)
    const { page } = owner
    const row = owner.row('Oldest chat')
    await owner.button('Show more').click()
    await row.scrollIntoViewIfNeeded()
    const rowBox = await row.boundingBox()
    await row.click()

    await owner.button('View shot.png').click()
    await page.getByRole('dialog').waitFor()
    await page.goBack()
    await page.getByRole('dialog').waitFor({ state: 'detached' })
    expect(page.url()).toContain(chat.chatId)

    await owner.choose('Rename and settings')
    await owner.button('Cancel').click()
    await page.goBack()
    await expect.poll(() => row.boundingBox()).toEqual(rowBox)
  })
})

it('shows the wake, goal and queue bars as one line each on a phone, and opens each in a sheet', async () => {
  const chat = service.chatWith((await service.act('chat.create', { agent: 'failing' })).chatId)
  await chat.act('goal.set', { markdown: 'Make the whole test suite pass on every platform. '.repeat(5) })
  await chat.steer('Start with Linux')
  await chat.act('goal.run')
  for (const text of ['first', 'second', 'third']) await chat.queue(text)
  const owner = await openPage(chat.url(), PHONE)
  const { page } = owner
  const getBar = (name) => page.getByRole('region', { name })
  await expect.poll(async () => (await chat.summary()).wake).toMatch(/attention|retrying/)
  for (const name of ['Waking', 'Goal', 'Queue']) expect((await getBar(name).boundingBox()).height).toBe(44)
  expect((await page.getByRole('log').boundingBox()).height).toBeGreaterThan(844 / 2)

  await getBar('Waking').getByRole('button').first().click()
  await owner.button('Send again').waitFor()
  await owner.button('Wake history').click()
  await page.getByRole('dialog', { name: 'Wake history' }).waitFor()
  await page.goBack()
  await expect.poll(() => page.locator('dialog').count()).toBe(1)
  await page.goBack()
  await expect.poll(() => page.locator('dialog').count()).toBe(0)

  await getBar('Queue').getByRole('button').click()
  await owner.button('Trash', owner.queueItem('second')).click()
  await owner.button('Undo').click()
  await expect.poll(owner.queued).toEqual(['first', 'second', 'third'])
})

it('reports a detail that failed, and removes a hold whose plugin is disabled', async () => {
  const directory = createTempDirectory({
    'faulty.js': `
      import { definePlugin } from 'backchannel'
      import { ChatDetails } from 'backchannel/contracts'
      export default definePlugin({
        name: 'faulty',
        setup(ctx) {
          ctx.add(ChatDetails, { name: 'weather', of() { throw new Error('no forecast') } })
        },
      })`,
  })
  const config = { plugins: { faulty: join(directory, 'faulty.js') } }
  const dedicatedService = await startBuiltService(config)
  const chat = await dedicatedService.openChat()
  await chat.act('goal.set', { markdown: 'Ship it' })
  await chat.queue('stranded')
  config.plugins.goals = false
  await dedicatedService.stop()
  await dedicatedService.start()

  const owner = await openPage(chat.url())
  await owner.expectVisibleText(/“weather” details .* no forecast/)
  await owner.button('Lift the hold').click()
  await owner.entry('stranded').waitFor()
})
