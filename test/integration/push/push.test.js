import { expect, it } from 'vitest'
import { createClient } from '../../../ui/core/service/client.ts'
import { startPushService } from '../../support/push-service.js'
import { startWorkingChat } from '../../support/service.js'
import { startSessionChat } from '../../support/sessions.js'

async function startSubscribedChat(start = startWorkingChat) {
  const { service, chat } = await start()
  const subscriber = (await startPushService()).createSubscriber()
  await service.act('push.subscribe', subscriber.subscription)
  async function waitForPayloads(count) {
    await expect.poll(() => service.clock.pass(1000).then(subscriber.listPayloads)).toHaveLength(count)
    return subscriber.listPayloads()
  }
  const listResults = async () => (await service.act('notifications.status')).results
  return { service, chat, subscriber, waitForPayloads, listResults }
}

it('sends a question encrypted and signed, and withdraws it when it is answered after a restart', async () => {
  const { service, chat, subscriber, waitForPayloads } = await startSubscribedChat()
  const { publicKey } = await service.act('push.getPublicKey')
  await chat.call('chat_write', { message: `Deploy? ${'\u0001字'.repeat(400)}`, options: ['Yes', 'No'] })
  const [payload] = await waitForPayloads(1)
  expect(payload).toEqual({
    tag: chat.chatId,
    title: expect.stringMatching(/^Needs your answer: /),
    body: expect.stringMatching(/^Deploy\?/),
    path: `/chats/${chat.chatId}`,
  })
  const [{ headers, body }] = subscriber.messages
  expect([body.includes('Deploy'), headers.authorization]).toEqual([false, expect.stringContaining(`k=${publicKey}`)])
  await expect.poll(async () => (await service.act('notifications.status')).results[0].ok).toBe(true)

  await service.restart()
  await chat.send('Yes')
  expect((await waitForPayloads(2))[1]).toEqual({ tag: chat.chatId })
  expect(subscriber.messages[1].headers.topic).toBe(headers.topic)
  expect(await service.act('push.getPublicKey')).toEqual({ publicKey })
})

it('withdraws an approval when it is decided, and the result when it is read', async () => {
  const { service, chat, waitForPayloads } = await startSubscribedChat(startSessionChat)
  await chat.send('ask npm test')
  expect((await waitForPayloads(1))[0].title).toMatch(/^Needs your permission/)
  const [{ id }] = (await service.act('approval.list')).approvals
  await service.act('approval.respond', { id, decision: 'allow' })
  expect((await waitForPayloads(3)).map(({ body }) => body)).toEqual([expect.any(String), undefined, 'allow'])
  await chat.act('chat.markRead', { seq: (await chat.act('chat.view')).chat.lastSeq })
  expect((await waitForPayloads(4))[3]).toEqual({ tag: chat.chatId })
})

it('withdraws the notification of a deleted chat', async () => {
  const { chat, waitForPayloads } = await startSubscribedChat()
  await chat.call('chat_write', { message: 'Deploy?', options: ['Yes', 'No'] })
  await waitForPayloads(1)
  await chat.act('chat.delete')
  expect((await waitForPayloads(2))[1]).toEqual({ tag: chat.chatId })
})

it('reports a failure without the endpoint, and does not retry a question that was answered meanwhile', async () => {
  const { service, chat, subscriber, listResults } = await startSubscribedChat()
  subscriber.status = 500
  await chat.call('chat_write', { message: 'Deploy?', options: ['Yes', 'No'] })
  const getResult = () => service.clock.pass(1000).then(listResults)
  await expect.poll(getResult).toMatchObject([{ ok: false, error: expect.stringContaining('HTTP 500') }])
  const secretPath = new URL(subscriber.subscription.endpoint).pathname
  expect(JSON.stringify([await listResults(), service.logged])).not.toContain(secretPath)

  subscriber.status = 201
  await chat.send('Yes')
  await expect.poll(getResult).toMatchObject([{ ok: true }])
  expect(subscriber.messages).toEqual([])
})

it('delivers to one subscription while another hangs, and drops one that has expired', async () => {
  const { service, chat, waitForPayloads, listResults } = await startSubscribedChat()
  const { createSubscriber } = await startPushService()
  const [hanging, expired] = ['hang', 410].map((status) => Object.assign(createSubscriber(), { status }))
  for (const { subscription } of [hanging, expired]) await service.act('push.subscribe', subscription)
  await chat.call('chat_write', { message: 'Deploy?', options: ['Yes', 'No'] })
  await waitForPayloads(1)
  await expect.poll(listResults).toHaveLength(2)
  await expect.poll(() => hanging.hangCount).toBe(1)
  const { endpoint } = expired.subscription
  expect(await service.act('push.getSubscription', { endpoint })).toEqual({ isSubscribed: false })
})

it('ends every subscription when the token is rotated', async () => {
  const { service, listResults } = await startSubscribedChat()
  await service.act('token.rotate')
  expect(await listResults()).toEqual([])
})

it('names an invalid endpoint or key', async () => {
  const { service, subscriber } = await startSubscribedChat()
  const { endpoint, keys } = subscriber.subscription
  const subscribe = (input) => service.act('push.subscribe', { endpoint, keys, ...input })
  await expect(subscribe({ endpoint: 'file:///tmp/push' })).rejects.toThrow('endpoint: must be an https URL')
  await expect(subscribe({ keys: { ...keys, p256dh: keys.auth } })).rejects.toThrow(/keys: .*p256dh/)
})

it("keeps one subscription for each device, and ends it at that device's revocation", async () => {
  const { service, subscriber, listResults } = await startSubscribedChat()
  const { createSubscriber } = await startPushService()
  const { code } = await service.act('device.createPairingCode')
  const { deviceId, token } = await service.act('device.pair', { code, name: 'Phone' })
  const actAsDevice = createClient({ origin: service.owner().origin, token: () => token })
  const [replaced, current] = [createSubscriber(), createSubscriber()]
  for (const { subscription } of [replaced, current]) await actAsDevice('push.subscribe', subscription)
  const countMessages = () => [subscriber, replaced, current].map(({ messages }) => messages.length)
  await service.act('notifications.test')
  expect(countMessages()).toEqual([1, 0, 1])
  expect((await listResults()).map(({ target }) => target)).toContain('Push to Phone')

  await service.act('device.revoke', { id: deviceId })
  await service.act('notifications.test')
  expect(countMessages()).toEqual([2, 0, 1])
})
