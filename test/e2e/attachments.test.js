import { describe, expect, it } from 'vitest'
import { DESKTOP, PHONE, useBrowser } from '../support/browser.js'
import { createPng } from '../support/images.js'
import { startService } from '../support/service.js'

const openPage = useBrowser()

async function startChat(device) {
  const service = await startService()
  const chat = await service.openChat('On it.')
  const owner = await openPage(chat.url(), device)
  const tray = owner.page.getByRole('list', { name: 'Files to send' })
  async function chooseFile(name, buffer) {
    const chooser = owner.page.waitForEvent('filechooser')
    await owner.button('Attach files').click()
    await (await chooser).setFiles({ name, mimeType: 'image/png', buffer: Buffer.from(buffer) })
  }
  const waitForUploads = (count) => expect.poll(() => tray.getByText(/^\d+ k?B$/).count()).toBe(count)
  return { service, chat, owner, tray, chooseFile, waitForUploads }
}

/** Writes a PNG image to the system clipboard, with `text` as an alternative format if given. */
async function copyImage(page, text) {
  await page.evaluate(
    ([bytes, text]) => {
      const image = new Blob([Uint8Array.from(bytes)], { type: 'image/png' })
      return navigator.clipboard.write([new ClipboardItem({ 'image/png': image, ...(text && { 'text/plain': text }) })])
    },
    [[...(await createPng())], text],
  )
}

describe.each([
  ['desktop', DESKTOP],
  ['phone', PHONE],
])('on a %s', (_, device) => {
  it('attaches by file picker, drop and paste, and loads an original only when it is opened', async () => {
    const { chat, owner, chooseFile, waitForUploads } = await startChat(device)
    const originalRequests = []
    owner.page.on(
      'request',
      (request) => /\/files\/\w+\/\w+$/.test(request.url()) && originalRequests.push(request.url()),
    )
    await chooseFile('chosen <b>.png', await createPng(1600, 900))
    await owner.page.evaluate(() => {
      const dataTransfer = new DataTransfer()
      dataTransfer.items.add(new File(['notes'], 'dropped.txt'))
      document.querySelector('[role=log]').dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }))
    })
    await copyImage(owner.page)
    expect(await owner.pasted()).toBe('')
    await waitForUploads(3)
    await owner.page.reload()
    await waitForUploads(3)
    await owner.composer.press('Control+Enter')

    const [{ attachments }] = (await chat.call('chat_await')).messages
    expect(attachments.map(({ name }) => name)).toEqual(['chosen <b>.png', 'dropped.txt', 'image.png'])
    await owner.page.getByRole('img', { name: /^Delivered/ }).waitFor()
    expect([await owner.page.locator('figcaption').allInnerTexts(), originalRequests]).toEqual([['chosen <b>.png'], []])
    await owner.button('View chosen <b>.png').click()
    await expect.poll(() => owner.page.locator('dialog img').evaluate((image) => image.naturalWidth)).toBe(1600)
  })
})

it('pastes spreadsheet cells as their text', async () => {
  const { owner, tray } = await startChat()
  await copyImage(owner.page, 'a\tb')
  expect([await owner.pasted(), await tray.count()]).toEqual(['a\tb', 0])
})

it('retries, cancels and rejects uploads, and keeps the draft text', async () => {
  const { chat, owner, tray, chooseFile, waitForUploads } = await startChat()
  await owner.composer.fill('my words')
  await chooseFile('empty.txt', '')
  await owner.expectVisibleText('“empty.txt” is empty')
  await owner.composer.press('Enter')
  await owner.expectVisibleText('Not every file is uploaded')
  await owner.button('Remove empty.txt').click()

  await owner.page.route('**/api/files?*', () => {}, { times: 1 })
  await chooseFile('slow.txt', 'a')
  await tray.getByRole('progressbar').waitFor()
  await owner.button('Cancel slow.txt').click()
  await owner.page.route('**/api/files?*', (route) => route.abort(), { times: 1 })
  await chooseFile('flaky.txt', 'a')
  await owner.button('Retry').click()
  await waitForUploads(1)
  await owner.composer.press('Enter')
  await owner.queueItem('my words').getByText('1 file').waitFor()
  expect((await chat.call('turn_completed')).messages).toMatchObject([
    { text: 'my words', attachments: [{ name: 'flaky.txt' }] },
  ])
})

it('finishes an upload in the chat where it started', async () => {
  const { service, owner, tray, chooseFile, waitForUploads } = await startChat()
  await service.openChat('Other chat')
  const stalledRoute = new Promise((resolve) => void owner.page.route('**/api/files?*', resolve))
  await chooseFile('slow.txt', 'a')
  await owner.row('Other chat').click()
  await owner.entry('Other chat').waitFor()
  await (await stalledRoute).continue()
  expect(await tray.count()).toBe(0)
  await owner.row('On it.').click()
  await waitForUploads(1)
})
