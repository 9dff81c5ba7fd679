// A push service on loopback, and the browser's side of its subscriptions (RFC 8030 and RFC 8291).
import { createECDH, randomBytes, randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import * as ece from 'http_ece'
import { onTestFinished } from 'vitest'

export async function startPushService() {
  const subscribersByPath = new Map()
  async function handleRequest(request, response) {
    const subscriber = subscribersByPath.get(request.url)
    const body = await buffer(request)
    if (body.length > 4096) return response.writeHead(413).end()
    if (subscriber.status === 'hang') return subscriber.hangCount++
    if (subscriber.status === 201)
      subscriber.messages.push({ headers: request.headers, body, ...subscriber.decrypt(body) })
    await subscriber.beforeResponse?.()
    return response.writeHead(subscriber.status).end()
  }
  const server = createServer((request, response) => void handleRequest(request, response)).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => server.close().closeAllConnections())

  /** Set `status` to the HTTP status for the next messages, or to `hang`. Each response waits for `beforeResponse`. */
  function createSubscriber() {
    const [path, privateKey, authSecret] = [`/${randomUUID()}`, createECDH('prime256v1'), randomBytes(16)]
    const keys = { p256dh: privateKey.generateKeys('base64url'), auth: authSecret.toString('base64url') }
    const subscriber = {
      status: 201,
      hangCount: 0,
      messages: [],
      subscription: { endpoint: `http://127.0.0.1:${server.address().port}${path}`, keys },
      decrypt: (body) => ({ payload: JSON.parse(ece.decrypt(body, { version: 'aes128gcm', privateKey, authSecret })) }),
      listPayloads: () => subscriber.messages.map(({ payload }) => payload),
    }
    subscribersByPath.set(path, subscriber)
    return subscriber
  }
  return { createSubscriber }
}
