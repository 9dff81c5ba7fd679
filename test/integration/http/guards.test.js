import { once } from 'node:events'
import { request } from 'node:http'
import { text } from 'node:stream/consumers'
import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { findExceededLimit } from '../../../plugins/platform/http/json-body.ts'
import { startService } from '../../support/service.js'

const PING_BODY = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' })

describe.each([
  ['owner', 'agent', '/api/chat.list', '{}'],
  ['agent', 'owner', '/mcp', PING_BODY],
])('the %s listener', (side, otherSide, path, validBody) => {
  async function startListener(config) {
    const service = await startService({ config })
    async function postRequest(extraHeaders, body = validBody) {
      const { port, token } = service[side]()
      const accept = 'application/json, text/event-stream'
      const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json', accept, ...extraHeaders }
      const [response] = await once(
        request({ host: '127.0.0.1', port, path, method: 'POST', headers }).end(body),
        'response',
      )
      const responseText = await text(response)
      return response.statusCode === 200 ? 200 : `${response.statusCode} ${JSON.parse(responseText).error.code}`
    }
    return { service, postRequest }
  }

  it('accepts only its own token', async () => {
    const { service, postRequest } = await startListener()
    expect(await postRequest()).toBe(200)
    for (const authorization of ['', 'Bearer ', 'Bearer wrong', `Bearer ${service[otherSide]().token}`]) {
      expect(await postRequest({ authorization })).toBe('401 unauthorized')
    }
  })

  it('rejects a foreign Host or Origin', async () => {
    const { service, postRequest } = await startListener()
    const { port, origin } = service[side]()
    expect(await postRequest({ origin })).toBe(200)
    expect(await postRequest({ host: `localhost:${port}`, origin: `http://localhost:${port}` })).toBe(200)
    for (const host of ['other.test', 'localhost.other.test', 'other.test@localhost']) {
      expect(await postRequest({ host })).toBe('403 host_not_allowed')
    }
    for (const foreignOrigin of ['https://other.test', 'null', `http://127.0.0.1:${port + 1}`]) {
      expect(await postRequest({ origin: foreignOrigin })).toBe('403 origin_not_allowed')
    }
  })

  it('accepts the configured hosts, whether or not the proxy rewrites Host', async () => {
    const { postRequest } = await startListener({ allowedHosts: ['Proxy.test'], publicUrl: 'https://public.test/' })
    expect(await postRequest({ host: 'proxy.test:8443', origin: 'https://proxy.test:8443' })).toBe(200)
    expect(await postRequest({ origin: 'https://public.test' })).toBe(200)
    expect(await postRequest({ host: 'sub.proxy.test' })).toBe('403 host_not_allowed')
  })

  it('rejects malformed, deeply nested and oversized JSON, and keeps serving', async () => {
    const { service, postRequest } = await startListener()
    expect(await postRequest({}, '{"a":')).toBe('400 invalid_json')
    expect(await postRequest({}, Buffer.from([0x22, 0xff, 0x22]))).toBe('400 invalid_json')
    expect(await postRequest({}, '['.repeat(1_000_000))).toBe('400 json_too_deep')
    for (const headers of [{}, { 'transfer-encoding': 'chunked' }]) {
      expect(await postRequest(headers, `"${'x'.repeat(9 * 2 ** 20)}"`)).toBe('413 request_too_large')
    }
    expect(await postRequest()).toBe(200)
    expect(service.logged).toEqual([])
  })
})

it('measures the depth of any JSON, ignoring brackets and quotes inside strings', async () => {
  const getDepth = (value) =>
    value && typeof value === 'object' ? 1 + Math.max(0, ...Object.values(value).map(getDepth)) : 0
  const syntaxString = fc.string({ unit: fc.constantFrom('"', '\\', '[', '{', ']', 'é') })
  await fc.assert(
    fc.property(
      fc.array(fc.oneof(fc.jsonValue(), syntaxString)),
      fc.integer({ min: 58, max: 66 }),
      (value, extraDepth) => {
        const json = '['.repeat(extraDepth) + JSON.stringify(value) + ']'.repeat(extraDepth)
        expect(findExceededLimit(Buffer.from(json)) === 'depth').toBe(extraDepth + getDepth(value) > 64)
      },
    ),
  )
})
