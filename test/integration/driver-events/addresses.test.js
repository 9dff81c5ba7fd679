// The resolver is injected, and `https.request` is replaced, so no test here can connect to anything but its own receiver.
import dns from 'node:dns'
import https from 'node:https'
import { afterEach, beforeEach, expect, it, vi } from 'vitest'
import { toWakeOutcome } from '../../../plugins/agents/chatgpt/driver-events/outcomes.ts'
import { sendWebhook } from '../../../plugins/agents/chatgpt/driver-events/sender.ts'
import { EVENT_NAME, sendRequest, startSubscriber } from '../../support/event-subscriber.js'

const PUBLIC_ADDRESS = '93.184.215.14'
let resolvedAddresses

beforeEach(() => {
  resolvedAddresses = ['127.0.0.1']
  const resolveFamily = (isIpv6) => async () => resolvedAddresses.filter((address) => address.includes(':') === isIpv6)
  vi.spyOn(dns.promises.Resolver.prototype, 'resolve4').mockImplementation(resolveFamily(false))
  vi.spyOn(dns.promises.Resolver.prototype, 'resolve6').mockImplementation(resolveFamily(true))
  vi.spyOn(https, 'request').mockImplementation(() => {
    throw new Error('https.request is disabled')
  })
})
afterEach(() => vi.restoreAllMocks())

const sendTo = (url, trusted = false) =>
  sendWebhook({ url, trusted, headers: { 'webhook-id': 'a' }, body: '{}', signal: new AbortController().signal })

it('resolves the host at each send, and connects only to the public addresses that it checked', async () => {
  // Proves on loopback that the SDK uses the replaced transport, before the resolver returns any other address.
  const { receiver } = await startSubscriber()
  await sendTo(`https://127.0.0.1:${receiver.port}/`, true)
  expect([https.request.mock.calls.length, receiver.connectionCount]).toEqual([1, 0])

  resolvedAddresses = [PUBLIC_ADDRESS]
  await sendTo('https://receiver.invalid/')
  resolvedAddresses = ['127.0.0.1']
  const handleLookup = vi.fn()
  https.request.mock.lastCall[1].lookup('receiver.invalid', { all: true }, handleLookup)
  expect(handleLookup).toHaveBeenCalledWith(null, [{ address: PUBLIC_ADDRESS, family: 4 }])

  https.request.mockClear()
  const addresses = [
    '127.0.0.1',
    '0.0.0.0',
    '10.1.2.3',
    '172.16.0.1',
    '192.168.0.1',
    '169.254.1.1',
    '100.64.0.1',
    '::1',
    'fd00::1',
    'fe80::1',
    '::ffff:10.1.2.3',
  ]
  for (const address of addresses) {
    resolvedAddresses = [PUBLIC_ADDRESS, address]
    expect(toWakeOutcome(await sendTo('https://receiver.invalid/'), 'receiver.invalid'), address).toEqual({
      kind: 'unsent',
      reason: 'failed',
      message: 'receiver.invalid did not resolve to a public address.',
    })
  }
  expect(https.request).not.toHaveBeenCalled()
})

it('reports a failed TLS handshake as unsent', async () => {
  https.request.mockRestore()
  const { receiver } = await startSubscriber()
  const outcome = toWakeOutcome(await sendTo(`https://127.0.0.1:${receiver.port}/`, true), 'receiver')
  expect(outcome).toEqual({ kind: 'unsent', reason: 'failed', message: 'The TLS handshake with receiver failed.' })
})

it('refuses an unknown chat, a URL that is not HTTPS or public, a wrong echo and a redirect', async () => {
  const { service, receiver, client, createSecret, createHandle } = await startSubscriber()
  async function getErrorMessage(url, eventArguments) {
    const chat = await service.openChat()
    const params = {
      name: EVENT_NAME,
      arguments: eventArguments ?? { handle: await createHandle(chat) },
      delivery: { mode: 'webhook', url, secret: createSecret() },
    }
    const { message } = await sendRequest(client, 'events/subscribe', params).catch((error) => error)
    expect((await chat.act('chat.view')).details.pairing).toBeNull()
    return message
  }

  expect(await getErrorMessage(receiver.url, {})).toMatch(/identifies no chat/)
  expect(await getErrorMessage(receiver.url, { handle: 'unknown' })).toMatch(/identifies no chat/)
  expect(await getErrorMessage(receiver.url, { handle: 1 })).toMatch(/handle must be a string/)
  expect(await getErrorMessage(`http://localhost:${receiver.port}/`)).toMatch(/absolute https URL/)
  for (const host of ['127.0.0.1', 'receiver.invalid'])
    expect(await getErrorMessage(`https://${host}:${receiver.port}/`)).toMatch(/must resolve to public addresses/)
  expect([receiver.connectionCount, https.request.mock.calls]).toEqual([0, []])

  receiver.script.push(
    (_, response) => response.end('{"challenge":"other"}'),
    (_, response) => response.writeHead(307, { location: receiver.url }).end(),
  )
  expect(await getErrorMessage(receiver.url)).toMatch(/challenge_failed/)
  expect(await getErrorMessage(receiver.url)).toMatch(/challenge_failed/)
  expect(receiver.bodies).toHaveLength(2)

  const setting = { key: 'agentChat.automation.trustedWebhookOrigins', value: [] }
  await expect(service.act('settings.set', setting)).rejects.toThrow(/can be changed only in/)
})
