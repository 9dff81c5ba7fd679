// The SDK's MCP Events client, with a loopback receiver whose responses a test can replace.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { fromJsonSchema } from '@modelcontextprotocol/client'
import { EventsClientExtension, generateWebhookSecret } from '@modelcontextprotocol/client/ext/events'
import { onTestFinished } from 'vitest'
import { startService } from './service.js'

export const EVENT_NAME = 'backchannel.wake'
export const MODERN_REVISION = { versionNegotiation: { mode: 'auto' } }

export const sendRequest = (client, method, params) =>
  client.request({ method, params }, fromJsonSchema({ type: 'object' }))

/** Each request consumes one item of `script`, a Node request handler. If it is empty, `handleWebhook` responds. */
async function startReceiver() {
  const receiver = { script: [], bodies: [], connectionCount: 0, handleWebhook: undefined }
  const server = createServer(async (request, response) => {
    const body = await text(request)
    receiver.bodies.push(JSON.parse(body))
    const handleRequest = receiver.script.shift()
    if (handleRequest) return handleRequest(request, response)
    const result = await receiver.handleWebhook(
      new Request(receiver.url, { method: 'POST', headers: request.headers, body }),
    )
    response.writeHead(result.status).end(await result.text())
  })
  server.on('connection', () => receiver.connectionCount++)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address()
  function close() {
    server.close()
    server.closeAllConnections()
  }
  onTestFinished(close)
  return Object.assign(receiver, { port, close, url: `http://127.0.0.1:${port}/private-path` })
}

export async function startSubscriber(start = startService) {
  const receiver = await startReceiver()
  const config = { agentChat: { automation: { trustedWebhookOrigins: [new URL(receiver.url).origin] } } }
  const service = await start({ config })
  const secrets = []
  function createSecret() {
    secrets.push(generateWebhookSecret())
    return secrets.at(-1)
  }
  const events = new EventsClientExtension({ webhook: { url: receiver.url, secretProvider: createSecret } })
  receiver.handleWebhook = events.createWebhookHandler()
  const client = await service.connectMcp({ ...MODERN_REVISION, extensions: [events] })
  onTestFinished(() => client.close())

  async function createHandle(chat) {
    const { prompt } = await chat.act('subscription.createPrompt')
    return /handle "(.+?)"/.exec(prompt)[1]
  }

  /** `nextEvent` resolves with the next event that passed the client's signature check, and rejects on a termination. */
  async function subscribe(handle) {
    const subscription = await events.subscribe({ name: EVENT_NAME, arguments: { handle }, delivery: 'webhook' })
    const iterator = subscription[Symbol.asyncIterator]()
    return { handle, subscription, nextEvent: async () => (await iterator.next()).value }
  }

  async function openSubscribedChat() {
    const chat = await service.openChat()
    const getDetails = async () => (await chat.act('chat.view')).details
    return { chat, getDetails, ...(await subscribe(await createHandle(chat))) }
  }

  return { service, receiver, client, events, secrets, createSecret, createHandle, subscribe, openSubscribedChat }
}
