import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import { expect, it, onTestFinished } from 'vitest'
import { startService } from '../../support/service.js'
import { waitForServerState, getServerStatus, startBridge } from './support.js'
import { createUpstream } from './upstream.js'

const headers = { Authorization: 'Bearer swordfish' }

/** Serves the mock over Streamable HTTP with sessions, and over the legacy SSE transport at /sse. */
async function startHttpUpstream() {
  const sessions = new Map()
  let sseTransport
  const server = createServer(async (request, response) => {
    const id = request.headers['mcp-session-id']
    if (request.headers.authorization !== headers.Authorization) return response.writeHead(401).end()
    if (request.url === '/sse') {
      sseTransport = new SSEServerTransport('/post', response)
      return createUpstream().connect(sseTransport)
    }
    if (request.url.startsWith('/post')) return sseTransport.handlePostMessage(request, response)
    if (id) return sessions.has(id) ? sessions.get(id).handleRequest(request, response) : response.writeHead(404).end()
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessionclosed: (sessionId) => void sessions.delete(sessionId),
      onsessioninitialized: (sessionId) => void sessions.set(sessionId, transport),
    })
    await createUpstream().connect(transport)
    await transport.handleRequest(request, response)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address()
  const stop = () => server.close().closeAllConnections()
  onTestFinished(stop)
  return { origin: `http://127.0.0.1:${port}`, sessions, stop, resume: () => server.listen(port, '127.0.0.1') }
}

it('calls a server over HTTP, and reconnects when the session has expired', async () => {
  const { origin, sessions } = await startHttpUpstream()
  const { service, chat } = await startBridge({ url: `${origin}/mcp`, headers })
  expect((await chat.call('up__echo', { a: 1 })).data.args).toEqual({ a: 1 })
  sessions.clear()
  expect((await chat.call('up__echo', { a: 2 })).data.args).toEqual({ a: 2 })
  await service.stop()
  await expect.poll(() => sessions.size).toBe(0)
})

it('fails a call immediately when the server disconnects, and recovers when it restarts', async () => {
  const { origin, stop, resume } = await startHttpUpstream()
  const { service, chat } = await startBridge({ url: `${origin}/mcp`, headers })
  const blockedCall = chat.call('up__block')
  await expect.poll(async () => (await chat.call('up__get_counters')).data.blockedCount).toBe(1)
  stop()
  expect((await blockedCall).error.code).toBe('server_failed')
  expect((await chat.call('up__echo')).error.code).toBe('server_unavailable')
  expect((await getServerStatus(service)).instances[0].problem).toBe('The server is unreachable (ECONNREFUSED).')
  await once(resume(), 'listening')
  expect((await chat.call('up__echo')).error).toBeUndefined()
})

it('supports the legacy SSE transport, and reports a rejected header', async () => {
  const { origin } = await startHttpUpstream()
  const mcpServers = { locked: { url: `${origin}/mcp`, headers: { Authorization: 'Bearer herring-bone' } } }
  const { service, chat } = await startBridge({ type: 'sse', url: `${origin}/sse`, headers }, { mcpServers })
  expect((await chat.call('up__echo', { a: 1 })).data.args).toEqual({ a: 1 })
  await waitForServerState(service, 'failed', 'locked')
  expect((await getServerStatus(service, 'locked')).instances[0].problem).toMatch(/401.*"headers"/)
})

it('calls a 2026 server, such as another Backchannel', async () => {
  const otherService = await startService()
  const { origin, token } = otherService.agent()
  const { chat } = await startBridge({ url: `${origin}/mcp/${token}` })
  const { handle, chatId } = (await chat.call('up__chat_open')).data
  // The upstream tools declare their own `handle` argument, so it is forwarded.
  await chat.call('up__chat_write', { handle, message: 'From the remote.' })
  expect(await otherService.chatWith(chatId).messages()).toMatchObject([{ text: 'From the remote.' }])
})
