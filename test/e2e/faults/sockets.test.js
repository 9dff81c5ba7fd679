import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, it, onTestFinished } from 'vitest'
import { trackRequests } from '../../../plugins/platform/http/request-tracker.ts'
import { startBuiltService } from '../../support/built.js'
import { getTexts } from '../../support/clients.js'
import { startService } from '../../support/service.js'
import {
  createAuthHeader,
  openEventSocket,
  MIB,
  getResidentMiB,
  sendStalledRequest,
  formatToolCall,
  createHeapLimitEnvironment,
} from './support.js'

const runConcurrently = (count, createTask) => Promise.all(Array.from({ length: count }, createTask))

it('bounds the memory used for clients that stop reading or sending, serves the others, and still stops', async () => {
  const service = await startBuiltService({}, createHeapLimitEnvironment(128))
  const chat = await service.openChat('On it.')
  const owner = service.owner()
  const { url } = await chat.upload('large', Buffer.alloc(48 * MIB, 1))
  const [stalled, reader] = await runConcurrently(2, () => openEventSocket(owner, { token: owner.token }))
  await expect.poll(() => stalled.frames).toHaveLength(1)
  stalled.socket.pause()
  const cursor = stalled.frames[0].cursor

  const initialMiB = await getResidentMiB(service)
  await runConcurrently(30, () => sendStalledRequest(owner, `GET ${url}`))
  await runConcurrently(30, () => sendStalledRequest(owner, 'POST /api/events.poll', JSON.stringify({ after: cursor })))
  await runConcurrently(30, () => sendStalledRequest(owner, 'POST /api/chat.send', '{"text": "', 8 * MIB))
  await runConcurrently(30, () => sendStalledRequest(service.agent(), 'POST /mcp', '{', 8 * MIB))
  await runConcurrently(30, () => sendStalledRequest(owner, `POST /api/files?chatId=${chat.chatId}`, 'x', 128 * MIB))
  await chat.steer('Anyone?')
  expect(getTexts(await chat.call('chat_read'))).toEqual(['Anyone?'])
  // The stalled clients have requested or declared more than 5 GiB in total.
  expect((await getResidentMiB(service)) - initialMiB).toBeLessThan(100)

  for (let index = 0; index < 32; index++) await chat.steer('x'.repeat(MIB))
  const listMessages = ({ frames }) => frames.flatMap(({ events }) => events).flatMap(({ data }) => data.messages ?? [])
  await expect.poll(() => listMessages(reader).length).toBe(33)
  stalled.socket.resume()
  await stalled.closed
  const reconnectedSocket = await openEventSocket(owner, { token: owner.token, after: cursor })
  await expect.poll(() => reconnectedSocket.frames[0]?.reset).toBe(true)

  expect(await service.stop()).toMatchObject({ exitCode: 0, stderr: expect.not.stringMatching(/"level":[56]0/) })
})

it('redelivers a message that was written to a stream that the agent never read', async () => {
  const service = await startService()
  const meta = { 'openai/session': 's' }
  const callTool = service.conversation(meta)
  const chat = service.chatWith((await callTool('chat_open')).chatId, callTool)
  await sendStalledRequest(service.agent(), 'POST /mcp', formatToolCall('turn_completed', {}, meta))
  await expect.poll(async () => (await chat.summary()).listening).toBe(true)
  await chat.steer('Hello?')
  expect((await callTool('chat_read')).messages).toMatchObject([{ text: 'Hello?', repeated: true }])
})

it('accepts the retry of a stalled upload, and returns the same file if the first attempt completes', async () => {
  const service = await startService()
  const { chatId } = await service.openChat()
  const owner = service.owner()
  const path = `/api/files?chatId=${chatId}&name=a.txt&key=a`
  const firstUpload = await sendStalledRequest(owner, `POST ${path}`, 'Half', 14)
  await service.act('service.status')
  const secondUpload = await fetch(owner.origin + path, {
    method: 'POST',
    headers: createAuthHeader(owner.token),
    body: 'Half and whole',
  })
  const { id, url } = await secondUpload.json()
  firstUpload.socket.write(' and late!')
  expect(await firstUpload.readResponse()).toContain(`{"id":"${id}"`)
  expect(await (await fetch(owner.origin + url)).text()).toBe('Half and whole')
  expect(readdirSync(join(service.home, 'uploads'))).toEqual([id])
})

describe('a connection that exceeds the stall timeout', () => {
  async function startServer(handler) {
    const server = createServer(handler)
    trackRequests(server, 50)
    await once(server.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => server.close().closeAllConnections())
    const responseClosed = once(server, 'request').then(([, response]) => once(response, 'close').then(() => response))
    return { endpoint: server.address(), responseClosed }
  }

  it('is closed if its request is incomplete', async () => {
    const { endpoint } = await startServer((request) => request.resume())
    expect(await (await sendStalledRequest(endpoint, 'POST /', '{', 2)).readResponse()).toBe('')
  })

  it('is closed if its response is not read', async () => {
    const { endpoint, responseClosed } = await startServer((_, response) => response.end(Buffer.alloc(64 * MIB)))
    const client = await sendStalledRequest(endpoint, 'GET /')
    await responseClosed
    expect((await client.readResponse()).length).toBeLessThan(64 * MIB)
  })

  it('stays open while it waits for its response', async () => {
    const { endpoint } = await startServer((_, response) => void sleep(300).then(() => response.end('At last')))
    expect(await (await sendStalledRequest(endpoint, 'GET /')).readResponse()).toContain('At last')
  })
})
