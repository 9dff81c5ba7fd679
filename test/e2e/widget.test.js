import { expect, it } from 'vitest'
import { useBrowser } from '../support/browser.js'
import { startBuiltService } from '../support/built.js'
import { getTexts } from '../support/clients.js'
import { createPng } from '../support/images.js'
import { prepareWidgetHost } from '../support/widget-page.js'

const openPage = useBrowser()

it('shows one conversation live in both the widget and the owner app', async () => {
  const service = await startBuiltService()
  const client = await service.connectMcp({ versionNegotiation: { mode: 'auto' } })
  const _meta = { 'openai/session': 's' }
  const openResult = await client.callTool({ name: 'chat_open', arguments: {}, _meta })
  const chat = service.chatWith(openResult.structuredContent.chatId, service.conversation(_meta))
  const { contents } = await client.readResource({ uri: 'ui://backchannel/chat.html' })
  expect(contents[0].mimeType).toBe('text/html;profile=mcp-app')

  const { page } = await openPage('about:blank')
  await prepareWidgetHost(page, (params) => client.callTool({ ...params, _meta }))
  await page.evaluate((args) => window.hostWidget(...args), [contents[0].text, openResult])
  const widget = page.frameLocator('iframe')
  const owner = await openPage(chat.url())
  const expectTextInBoth = (text) =>
    Promise.all([widget.getByText(text).first().waitFor(), owner.expectVisibleText(text)])

  await chat.call('chat_write', {
    message: 'Working on it.',
    files: [{ name: 'shot.png', base64: (await createPng()).toString('base64') }],
  })
  await expectTextInBoth('Working on it.')
  await expect.poll(() => widget.locator('figure img').evaluate((image) => image.naturalWidth)).toBe(40)
  await widget.getByRole('textbox').fill('from the widget')
  await widget.getByRole('button', { name: 'Send', exact: true }).click()
  await expectTextInBoth('Queued: 1')
  await widget.getByRole('listitem').getByRole('button', { name: 'Steer' }).click()
  expect(getTexts(await chat.call('chat_await'))).toEqual(['from the widget'])
  await widget.getByRole('img', { name: /^Delivered/ }).waitFor()
  await owner.type('/goal set Ship it')
  await widget.getByRole('button', { name: 'Run' }).click()
  await expectTextInBoth('Goal active')

  const getRequestCounts = () => page.evaluate(() => window.requests)
  await expect.poll(getRequestCounts).toEqual({ open: 1, most: 1 })
  await page.locator('iframe').evaluate((frame) => (frame.style.marginTop = '3000px'))
  await expect.poll(getRequestCounts).toEqual({ open: 0, most: 1 })
  await service.conversation()('continue_task', {
    continuationToken: (await chat.act('chat.handoff')).continuationToken,
  })
  await page.locator('iframe').evaluate((frame) => (frame.style.marginTop = '0'))
  await widget.getByText('read-only').waitFor()
  expect(await widget.getByRole('textbox').count()).toBe(0)
})

it('shows an error when the call that mounted it failed', async () => {
  const client = await (await startBuiltService()).connectMcp()
  const errorResult = await client.callTool({ name: 'continue_task', arguments: { continuationToken: 'wrong' } })
  const { contents } = await client.readResource({ uri: 'ui://backchannel/chat.html' })
  const { page } = await openPage('about:blank')
  await prepareWidgetHost(page, (params) => client.callTool(params))
  await page.evaluate((args) => window.hostWidget(...args), [contents[0].text, errorResult])
  await expect.poll(() => page.frameLocator('iframe').locator('main').innerText()).toContain('That call failed')
})
