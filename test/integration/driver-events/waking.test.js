import { expect, it } from 'vitest'
import { getTexts } from '../../support/clients.js'
import { startSubscriber } from '../../support/event-subscriber.js'

/** Exceeds the default of `idleAfterSeconds`. */
const INACTIVITY_MS = 241_000

const getLatestWake = async (chat) => (await chat.act('wake.history')).wakes[0]
const waitForWakeState = (chat, state) => expect.poll(async () => (await getLatestWake(chat))?.state).toBe(state)
const respondWith = (status, headers) => (_, response) => response.writeHead(status, headers).end()

it('wakes only the subscribed chat, for each queued message and a goal, without their text', async () => {
  const { service, receiver, openSubscribedChat } = await startSubscriber()
  const { chat, handle, nextEvent, getDetails } = await openSubscribedChat()
  const otherChat = await openSubscribedChat()
  expect((await getDetails()).pairing).toMatchObject({ agent: 'chatgpt-events', state: 'verified' })

  await chat.queue('private one')
  await chat.queue('private two')
  await service.clock.pass(INACTIVITY_MS)
  expect((await nextEvent()).data).toEqual({ prompt: expect.stringMatching(`Call chat_read.*handle "${handle}"`) })
  await waitForWakeState(chat, 'accepted')
  expect(await chat.receipts()).toEqual(['saved'])

  // The woken run has a new conversation id.
  const call = service.conversation()
  expect(getTexts(await call('chat_read', { handle }))).toEqual(['private one'])
  expect(await chat.receipts()).toEqual(['delivered'])
  await call('chat_write', { handle, message: 'Done.' })
  expect(await chat.receipts()).toEqual(['acknowledged'])
  await service.clock.pass(INACTIVITY_MS)
  await nextEvent()
  await waitForWakeState(chat, 'accepted')
  expect(getTexts(await call('chat_read', { handle }))).toEqual(['private two'])
  await call('chat_write', { handle, message: 'Done too.' })

  await chat.act('goal.set', { markdown: 'private goal' })
  await chat.act('goal.run')
  await service.clock.pass(INACTIVITY_MS)
  expect((await nextEvent()).data.prompt).toMatch(/chat_read.*goal_read/)
  expect(JSON.stringify(await call('goal_read', { handle }))).toContain('private goal')

  expect(receiver.bodies.filter(({ eventId }) => eventId)).toHaveLength(3)
  expect(JSON.stringify(receiver.bodies)).not.toMatch(/private/)
  expect(await getLatestWake(otherChat.chat)).toBeUndefined()
})

it('keeps a subscription across a crash, and retries an event that the receiver rejected', async () => {
  const { service, receiver, openSubscribedChat } = await startSubscriber()
  const { chat, nextEvent } = await openSubscribedChat()
  await service.crash()
  receiver.script.push(respondWith(500))
  await chat.steer('hello')
  await service.clock.pass(INACTIVITY_MS)
  await waitForWakeState(chat, 'unsent')
  const status = await chat.act('wake.status')
  expect(status).toMatchObject({ phase: 'retrying', error: expect.stringContaining('rejected the event (HTTP 500)') })
  await service.clock.pass(status.until - service.clock.now())
  await nextEvent()
  await waitForWakeState(chat, 'accepted')
})

it('reports a failure as unsent only if the receiver cannot have processed the event', async () => {
  const { service, receiver, openSubscribedChat } = await startSubscriber()
  const cases = [
    [() => {}, 'uncertain', 'sent', /did not answer the event in time/],
    [(request) => request.socket.destroy(), 'uncertain', 'sent', /closed the connection/],
    [respondWith(504), 'uncertain', 'sent', /gateway timeout/],
    [respondWith(429), 'unsent', 'retrying', /HTTP 429/],
    [respondWith(403), 'unsent', 'retrying', /HTTP 403/],
    [respondWith(410), 'unsent', 'attention', /HTTP 410.*subscribe again/],
    [respondWith(307, { location: receiver.url }), 'unsent', 'attention', /redirected/],
    [undefined, 'unsent', 'retrying', /connection to 127\.0\.0\.1:\d+ failed/],
  ]
  const subscribedChats = []
  while (subscribedChats.length < cases.length) subscribedChats.push((await openSubscribedChat()).chat)
  await service.clock.pass(INACTIVITY_MS)
  receiver.bodies.length = 0

  for (const [index, [handleRequest, state, phase, error]] of cases.entries()) {
    if (handleRequest) receiver.script.push(handleRequest)
    else receiver.close()
    const chat = subscribedChats[index]
    await chat.steer('hello')
    await waitForWakeState(chat, state)
    expect(await chat.act('wake.status')).toMatchObject({ phase, error: expect.stringMatching(error) })
    expect(await chat.receipts()).toEqual(['saved'])
  }
  expect(receiver.bodies).toHaveLength(cases.length - 1)
})

it('aborts a hanging request at Stop, and reports it as uncertain', async () => {
  const { service, receiver, openSubscribedChat } = await startSubscriber()
  const { chat } = await openSubscribedChat()
  const { promise: received, resolve } = Promise.withResolvers()
  receiver.script.push(resolve)
  await chat.steer('hello')
  await service.clock.pass(INACTIVITY_MS)
  await received
  await chat.act('chat.stop')
  await waitForWakeState(chat, 'uncertain')
  expect((await getLatestWake(chat)).message).toMatch(/cancelled while/)
})
