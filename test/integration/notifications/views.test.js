import { expect, it } from 'vitest'
import { startAlertingService } from '../../support/alerts.js'

async function startViewedChat() {
  const fixture = await startAlertingService()
  const { service, chat } = fixture
  const reportView = (input) => chat.act('notifications.reportView', { pageId: 'desktop', isVisible: true, ...input })
  await reportView()
  await chat.call('chat_write', { message: 'Which?', question: true })
  await service.clock.pass(1500)
  return { ...fixture, reportView, seq: (await chat.summary()).lastSeq }
}

it('sends no alert for an entry that the owner has seen, and still alerts for other chats', async () => {
  const { service, reportView, receiveAlerts, seq } = await startViewedChat()
  await (await service.openChat('Other')).call('chat_write', { message: 'And here?', question: true })
  for (let renewalCount = 0; renewalCount < 6; renewalCount++) {
    await service.clock.pass((await reportView()).renewAfterMs)
  }
  await reportView({ seenSeq: seq })
  await reportView({ isVisible: false })
  expect(await receiveAlerts()).toEqual(['Needs your answer: Other'])
})

it('sends an alert that was raised after a page stopped reporting, once its lease expires', async () => {
  const { service, receiveAlerts } = await startViewedChat()
  expect(await receiveAlerts()).toEqual([])
  await service.clock.pass(15_000)
  expect(await receiveAlerts()).toEqual(['Needs your answer: Build'])
})

it('sends an unseen alert when the last page is hidden, although a page confirmed an earlier entry', async () => {
  const { reportView, receiveAlerts, seq } = await startViewedChat()
  await reportView({ pageId: 'phone', seenSeq: seq - 1 })
  await reportView({ isVisible: false })
  expect(await receiveAlerts()).toEqual([])
  await reportView({ pageId: 'phone', isVisible: false })
  expect(await receiveAlerts()).toEqual(['Needs your answer: Build'])
})

it('alerts for a second question if the first was only seen on screen', async () => {
  const { chat, reportView, receiveAlerts, seq } = await startViewedChat()
  await reportView({ isVisible: false, seenSeq: seq })
  expect(await receiveAlerts()).toEqual([])
  await chat.call('chat_write', { message: 'And when?', question: true })
  expect(await receiveAlerts()).toEqual(['Needs your answer: Build'])
})
