import { expect, it } from 'vitest'
import { DESKTOP, useBrowser } from '../support/browser.js'
import { startBuiltService } from '../support/built.js'

const openPage = useBrowser()

function recordSocketBatches(page, batches) {
  page.on('websocket', (socket) => socket.on('framereceived', ({ payload }) => batches.push(JSON.parse(payload))))
}

async function recordPollBatches(page, batches) {
  await page.routeWebSocket('**/api/events', (socket) => socket.close())
  page.on('requestfinished', async (request) => {
    if (!request.url().endsWith('/events.poll')) return
    // Reading the body fails for a poll that ends while the page closes.
    const batch = await request
      .response()
      .then((response) => response.json())
      .catch(() => undefined)
    if (batch) batches.push(batch)
  })
}

it.each([
  ['a WebSocket', recordSocketBatches],
  ['long polls', recordPollBatches],
])('receives the messages of only the displayed chat over %s, with no gap at a switch', async (_, recordBatches) => {
  const service = await startBuiltService()
  const firstChat = await service.openChat('First chat')
  const secondChat = await service.openChat('Second chat')
  await secondChat.act('chat.rename', { title: 'Other chat' })
  const batches = []
  const owner = await openPage(firstChat.url(), { ...DESKTOP, prepare: (page) => recordBatches(page, batches) })
  async function writeAndExpectEntry(chat, message) {
    await chat.call('chat_write', { message })
    await owner.entry(message).waitFor()
  }
  await owner.entry('First chat').waitFor()
  await secondChat.call('chat_write', { message: 'Before the switch' })
  await writeAndExpectEntry(firstChat, 'Shown in the first')

  await owner.page.route('**/api/chat.view', async (route) => {
    const response = await route.fetch()
    await secondChat.call('chat_write', { message: 'After the snapshot' })
    await route.fulfill({ response })
  })
  await owner.page.getByRole('link', { name: /Other chat/ }).click()
  await owner.entry('Before the switch').waitFor()
  await owner.entry('After the snapshot').waitFor()
  await firstChat.call('chat_write', { message: 'After the switch' })
  await writeAndExpectEntry(secondChat, 'Shown in the second')

  const listTexts = () =>
    batches.flatMap(({ events }) => events.flatMap(({ data }) => data.messages ?? [])).map(({ text }) => text)
  await expect.poll(listTexts).toEqual(['Shown in the first', 'After the snapshot', 'Shown in the second'])
})
