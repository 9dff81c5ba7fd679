import { once } from 'node:events'
import { expect, it } from 'vitest'
import { OwnerApi } from '../../../plugins/contracts/index.ts'
import { startService, startWorkingChat } from '../../support/service.js'
import { openSocket } from './support.js'

const listEvents = (frames) => frames.flatMap(({ events }) => events)
const listData = (frames) => listEvents(frames).map(({ data }) => data)

async function startPublisher() {
  const service = await startService()
  const ownerApi = await service.kernel.use(OwnerApi)
  const { cursor } = await service.act('events.poll', { after: 0 })
  const publish = (data, topic) => ownerApi.publish('test.event', data, { topic })
  const subscribe = (topics) => openSocket(service, { token: service.owner().token, after: cursor, topics })
  return { service, cursor, publish, subscribe }
}

it('sends message bodies only for subscribed chats, and `chat.changed` alone without topics', async () => {
  const { service, chat } = await startWorkingChat()
  const otherChat = await service.openChat()
  const { cursor: after } = await service.act('events.poll', { after: 0 })
  await chat.steer('shown')
  await otherChat.steer('hidden')
  const pollEvents = async (topics) => (await service.act('events.poll', { after, topics })).events
  const listTexts = (events) => events.flatMap(({ data }) => data.messages ?? []).map(({ text }) => text)

  await expect.poll(async () => listTexts(await pollEvents())).toEqual(['shown', 'hidden'])
  for (const event of await pollEvents()) expect(event).toEqual({ type: 'chat.changed', data: expect.any(Object) })
  const events = await pollEvents(['chats', `chat:${chat.chatId}`])
  expect(listTexts(events)).toEqual(['shown'])
  expect(events.at(-1)).toMatchObject({ type: 'chat.summaryChanged', data: { chat: { id: otherChat.chatId } } })
})

it('replays only the added topics when a socket changes its subscription', async () => {
  const { cursor, publish, subscribe } = await startPublisher()
  const { socket, frames } = await subscribe(['a'])
  publish('a1', 'a')
  publish('b1', 'b')
  publish('broadcast')
  await expect.poll(() => listData(frames)).toEqual(['a1', 'broadcast'])
  socket.send('ping')
  socket.send(JSON.stringify({ topics: ['b'], after: cursor }))
  await expect.poll(() => frames.at(-1).topics).toEqual(['b'])
  publish('a2', 'a')
  publish('b2', 'b')
  await expect.poll(() => listData(frames)).toEqual(['a1', 'broadcast', 'b1', 'b2'])
  socket.send(JSON.stringify({ topics: 'b' }))
  expect((await once(socket, 'close'))[0]).toBe(4400)
})

it('neither resets nor wakes other clients for a busy topic', async () => {
  const { service, cursor: after, publish } = await startPublisher()
  const poll = (topics) => service.act('events.poll', { after, topics })
  const pendingPolls = [poll(), poll(['idle'])]
  publish('early', 'quiet')
  await poll(['quiet'])
  for (let index = 0; index < 20_000; index++) publish('x'.repeat(1000), `busy:${index % 8}`)
  publish('late')
  for (const batch of await Promise.all(pendingPolls)) expect(listData([batch])).toEqual(['late'])
  expect(listData([await poll(['quiet'])])).toEqual(['early', 'late'])
  expect(await poll(['busy:0'])).toMatchObject({ reset: true, events: [] })
})

it('resets a client whose topic was dropped for newer ones', async () => {
  const { service, cursor: after, publish } = await startPublisher()
  for (let index = 0; index < 300; index++) publish(index, `topic:${index}`)
  expect(await service.act('events.poll', { after, topics: ['topic:0'] })).toMatchObject({ reset: true })
})

it('disconnects a socket that does not read', async () => {
  const { publish, subscribe } = await startPublisher()
  const { socket, frames } = await subscribe(['busy'])
  await expect.poll(() => frames.length).toBe(1)
  const eventCount = 40_000
  for (let index = 0; index < eventCount; index++) publish('x'.repeat(1000), 'busy')
  await once(socket, 'close')
  expect(frames.length).toBeLessThan(eventCount)
})
