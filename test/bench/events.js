// The latency from a message to an inactive, subscribed chat to its webhook.
import { randomUUID } from 'node:crypto'
import { EventEmitter, once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { Client, fromJsonSchema, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { generateWebhookSecret } from '@modelcontextprotocol/client/ext/events'
import { createDataDirectory, getMedian, startService } from './harness.js'

const IDLE_AFTER_SECONDS = 1

/** The SDK sends one host at most ten challenges a minute, so `chatCount` cannot be higher. */
export async function timeEvents(chatCount = 10) {
  const deliveries = new EventEmitter()
  const receiver = createServer(async (request, response) => {
    const body = await json(request)
    response.end(JSON.stringify(body))
    if (body.eventId) deliveries.emit('event')
  })
  await once(receiver.listen(0, '127.0.0.1'), 'listening')
  const origin = `http://127.0.0.1:${receiver.address().port}`
  const automation = { idleAfterSeconds: IDLE_AFTER_SECONDS, trustedWebhookOrigins: [origin] }
  const service = await startService(createDataDirectory({ agentChat: { port: null, automation } }))
  const { url, token } = await service.act('agent.connection')
  const client = new Client({ name: 'bench', version: '1' }, { versionNegotiation: { mode: 'auto' } })
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/${token}`)))

  const chatIds = []
  while (chatIds.length < chatCount) {
    const session = randomUUID()
    chatIds.push((await service.call(session, 'chat_open')).chatId)
    const delivery = { mode: 'webhook', url: origin, secret: generateWebhookSecret() }
    const params = { name: 'backchannel.wake', delivery, _meta: { 'openai/session': session } }
    await client.request({ method: 'events/subscribe', params }, fromJsonSchema({ type: 'object' }))
  }
  await sleep(IDLE_AFTER_SECONDS * 2000)

  const delays = []
  for (const chatId of chatIds) {
    const deliveryEvent = once(deliveries, 'event')
    const sentAt = performance.now()
    await service.act('chat.send', { chatId, id: randomUUID(), text: 'Hello' })
    await deliveryEvent
    delays.push(performance.now() - sentAt)
    await sleep(100)
  }
  await client.close()
  await service.stop()
  receiver.close()
  return { 'a message to its webhook, ms': getMedian(delays), 'the slowest, ms': Math.round(Math.max(...delays)) }
}
