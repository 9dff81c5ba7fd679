import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { Conversations, Db } from '../../../plugins/contracts/index.ts'
import { createTempDirectory } from '../../support/directories.js'
import { EVENT_NAME, MODERN_REVISION, sendRequest, startSubscriber } from '../../support/event-subscriber.js'

const DAY_MS = 24 * 3600_000

const countRows = async (service) =>
  (await service.kernel.use(Db)).prepare('SELECT count(*) AS rowCount FROM event_subscriptions').get().rowCount
const listWarnings = async (chat) =>
  (await chat.act('chat.messages')).messages.filter(({ role }) => role === 'warning').map(({ text }) => text)

it('ends a subscription for the owner, and refuses its renewal until a new prompt', async () => {
  const { service, openSubscribedChat, subscribe, createHandle } = await startSubscriber()
  for (const actionName of ['subscription.end', 'pairing.remove']) {
    const { chat, handle, nextEvent, getDetails } = await openSubscribedChat()
    await chat.act(actionName)
    await expect(nextEvent()).rejects.toThrow('The owner ended the subscription.')
    const { subscription, pairing } = await getDetails()
    expect([subscription, pairing, await listWarnings(chat)]).toEqual([undefined, null, []])
    await chat.act('subscription.end')
    await expect(subscribe(handle)).rejects.toThrow(/owner ended/)
    await subscribe(await createHandle(chat))
    expect((await getDetails()).pairing.state).toBe('verified')
  }
  const { chatId } = await service.act('chat.create')
  await expect(service.act('subscription.createPrompt', { chatId })).rejects.toMatchObject({ code: 'no_conversation' })
})

it('ends a subscription at a handoff, a deletion, an unsubscribe, a replacement and a token rotation', async () => {
  const { service, openSubscribedChat, subscribe, createHandle } = await startSubscriber()
  const handedOff = await openSubscribedChat()
  const { continuationToken } = await handedOff.chat.act('chat.handoff')
  await service.conversation()('continue_task', { continuationToken })
  await expect(handedOff.nextEvent()).rejects.toThrow(/handed off/)
  expect((await handedOff.getDetails()).pairing.state).toBe('lapsed')
  await expect(subscribe(handedOff.handle)).rejects.toThrow(/handed off/)

  const deletedChat = await openSubscribedChat()
  await deletedChat.chat.act('chat.delete')
  await expect(deletedChat.nextEvent()).rejects.toThrow(/deleted/)

  const unsubscribedChat = await openSubscribedChat()
  await unsubscribedChat.subscription.cancel()
  expect(await listWarnings(unsubscribedChat.chat)).toEqual([expect.stringContaining('ChatGPT unsubscribed.')])
  expect(await countRows(service)).toBe(0)

  const replacedChat = await openSubscribedChat()
  const replacement = await subscribe(await createHandle(replacedChat.chat))
  await expect(replacedChat.nextEvent()).rejects.toThrow(/replaced/)
  expect((await replacedChat.getDetails()).pairing.state).toBe('verified')

  await service.act('agent.rotateToken')
  await expect(replacement.nextEvent()).rejects.toThrow(/rotated/)
  expect(await listWarnings(replacedChat.chat)).toEqual([expect.stringContaining('token was rotated')])
  expect([await countRows(service), (await replacedChat.getDetails()).pairing]).toEqual([0, null])
})

it('ends at its next start a subscription whose agent token was replaced while the service was down', async () => {
  const { service, openSubscribedChat } = await startSubscriber()
  const { chat, nextEvent } = await openSubscribedChat()
  await service.stop()
  rmSync(join(service.home, 'agent.json'))
  await service.start()
  await expect(nextEvent()).rejects.toThrow(/rotated/)
  expect(await listWarnings(chat)).toHaveLength(1)
})

it('ends the subscriptions of a restored database, and sends their receiver nothing', async () => {
  const { service, receiver, openSubscribedChat } = await startSubscriber()
  const { chat } = await openSubscribedChat()
  const databasePath = join(service.home, 'backchannel.db')
  const copyPath = join(createTempDirectory(), 'copy.db')
  await service.stop()
  cpSync(databasePath, copyPath)
  await service.start()
  await chat.act('subscription.createPrompt')
  await service.stop()
  cpSync(copyPath, databasePath)
  await service.start()
  await chat.steer('hello')
  await service.clock.pass(DAY_MS)
  expect(await listWarnings(chat)).toContainEqual(expect.stringContaining('The data was restored'))
  expect([await countRows(service), receiver.bodies.map(({ type }) => type)]).toEqual([0, ['verification']])
})

it('binds a subscription to the calling conversation, extends it on a refresh, and expires it', async () => {
  const { service, receiver, client, createSecret } = await startSubscriber()
  const _meta = { 'openai/session': 'conversation' }
  const call = service.conversation(_meta)
  const chat = service.chatWith((await call('chat_open')).chatId, call)
  const getDetails = async () => (await chat.act('chat.view')).details
  const params = { name: EVENT_NAME, delivery: { mode: 'webhook', url: receiver.url, secret: createSecret() }, _meta }
  const subscribe = (ttlMs) => sendRequest(client, 'events/subscribe', { ...params, ttlMs })
  const getRemainingDays = async () => ((await getDetails()).subscription.expiresAt - service.clock.now()) / DAY_MS
  const echoChallenge = (_, response) => response.end(JSON.stringify(receiver.bodies.at(-1)))

  receiver.script.push(echoChallenge)
  const { id } = await subscribe(DAY_MS)
  const { pairing } = await getDetails()
  expect(await getRemainingDays()).toBeCloseTo(1)
  await service.clock.pass(DAY_MS / 2)
  expect((await subscribe(100 * DAY_MS)).id).toBe(id)
  await service.clock.pass(DAY_MS)
  expect(await getRemainingDays()).toBeCloseTo(6)
  expect((await getDetails()).pairing).toEqual(pairing)

  await service.clock.pass(6 * DAY_MS)
  await expect.poll(() => listWarnings(chat)).toEqual([expect.stringContaining('did not renew')])
  expect([await countRows(service), (await getDetails()).pairing]).toEqual([0, null])

  receiver.script.push(echoChallenge)
  await subscribe(DAY_MS)
  service.clock.jump(2 * DAY_MS)
  await expect.poll(() => listWarnings(chat)).toHaveLength(2)
})

it('keeps the secret and the URL path out of the log, the owner API and the chat files', async () => {
  const { service, receiver, secrets, openSubscribedChat } = await startSubscriber()
  const { chat, getDetails } = await openSubscribedChat()
  const [secret] = secrets
  receiver.script.push((_, response) => response.writeHead(410).end(secret))
  await chat.steer('hello')
  await service.clock.pass(241_000)
  await expect.poll(async () => (await chat.act('wake.status')).phase).toBe('attention')
  expect((await getDetails()).subscription).toEqual({
    host: `127.0.0.1:${receiver.port}`,
    expiresAt: expect.any(Number),
  })
  const outputs = await Promise.all(['chat.view', 'chat.messages', 'wake.history'].map((name) => chat.act(name)))
  await service.stop()
  const files = readdirSync(join(service.home, 'chats'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'))
  const exposedText = JSON.stringify([outputs, files, service.logged])
  expect(files.join()).toContain('HTTP 410')
  expect(exposedText).not.toContain(secret.slice('whsec_'.length))
  expect(exposedText).not.toContain('private-path')
})

it('advertises webhooks to a 2026 client alone, and changes no tool', async () => {
  const { service, client, events } = await startSubscriber()
  expect((await events.list()).events).toMatchObject([{ name: EVENT_NAME, delivery: ['webhook'] }])
  const envelope = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': {},
  }
  const response = await fetch(`${service.agent().origin}/mcp`, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${service.agent().token}`,
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
      'mcp-protocol-version': '2026-07-28',
      'mcp-method': 'server/discover',
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'server/discover', params: { _meta: envelope } }),
  })
  const { capabilities } = JSON.parse(/^data: (.+)/m.exec(await response.text())[1]).result
  expect(capabilities).toMatchObject({ events: {}, extensions: { 'io.modelcontextprotocol/events': {} } })
  expect((await service.connectMcp()).getServerCapabilities()).toEqual({ tools: {}, resources: {} })

  const { chatId } = await service.openChat()
  const boundToken = (await service.kernel.use(Conversations)).issueBoundToken(chatId)
  const boundClient = await service.connectMcp(MODERN_REVISION, `${service.agent().origin}/mcp/${boundToken}`, {})
  expect(boundClient.getServerCapabilities().extensions).toBeUndefined()
  await expect(sendRequest(boundClient, 'events/list', {})).rejects.toThrow(/not found/i)

  const { tools } = await client.listTools()
  service.configure({ plugins: { 'driver-events': false } })
  await service.restart()
  expect((await (await service.connectMcp(MODERN_REVISION)).listTools()).tools).toEqual(tools)
})
