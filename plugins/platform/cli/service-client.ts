import type { IncomingMessage } from 'node:http'
import { Readable } from 'node:stream'
import { json } from 'node:stream/consumers'
import { BackchannelError, getErrorMessage, type Kernel } from '../../../kernel/index.ts'
import { CALLER_HEADER, type CommandContext, type Endpoint } from '../../contracts/index.ts'
import { readEndpointFile } from '../../lib/endpoint-file.ts'
import { requestLoopback } from '../../lib/loopback-request.ts'

const PROBE_TIMEOUT_MS = 5000
const RESPONSE_TIMEOUT_MS = 120_000

/** For each listener, an authenticated request without side effects. */
const PROBE_REQUESTS = {
  owner: { path: '/api/service.status', body: {} },
  agent: { path: '/mcp', body: { jsonrpc: '2.0', id: 1, method: 'ping' } },
}

// Avoids `fetch`, because loading it would double a command's run time.
async function postRequest(
  { port, token }: Endpoint,
  path: string,
  body: object,
  timeoutMs: number,
): Promise<IncomingMessage> {
  const headers = {
    authorization: `Bearer ${token}`,
    'content-type': body instanceof Readable ? 'application/octet-stream' : 'application/json',
    [CALLER_HEADER]: 'cli',
    accept: 'application/json, text/event-stream',
  }
  return requestLoopback(`http://127.0.0.1:${port}${path}`, {
    headers,
    body: body instanceof Readable ? body : JSON.stringify(body),
    signal: AbortSignal.timeout(timeoutMs),
  })
}

export function createServiceClient({ home, status }: Kernel): Pick<CommandContext, 'reach' | 'act' | 'upload'> {
  function createNotRunningError(side: keyof typeof PROBE_REQUESTS): BackchannelError {
    const dormantPlugin =
      side === 'owner' && status().find(({ name, state }) => name === 'owner-api' && state === 'dormant')
    const message = dormantPlugin
      ? `The owner app is disabled: ${dormantPlugin.reason} in the config file.`
      : `Backchannel is not running on ${home}. Start it with \`backchannel serve\`, or \`npm start\` in a clone.`
    return new BackchannelError('unavailable', 'not_running', message)
  }

  // The endpoint file can be stale and its port reused by another process, so only a 200 response proves that the
  // service runs.
  async function connectToService(side: keyof typeof PROBE_REQUESTS): ReturnType<CommandContext['reach']> {
    const { path, body } = PROBE_REQUESTS[side]
    try {
      const endpoint = readEndpointFile(home, side)
      if (endpoint.pid) process.kill(endpoint.pid, 0)
      const response = await postRequest(endpoint, path, body, PROBE_TIMEOUT_MS)
      if (response.resume().statusCode === 200) return { ...endpoint, origin: `http://127.0.0.1:${endpoint.port}` }
    } catch {
      // Every failure is reported as `not_running`.
    }
    throw createNotRunningError(side)
  }

  let ownerEndpoint: Endpoint | undefined
  async function requestOwnerApi<T>(path: string, input: object): Promise<T> {
    ownerEndpoint ??= await connectToService('owner')
    const { status, body } = await postRequest(ownerEndpoint, path, input, RESPONSE_TIMEOUT_MS)
      .then(async (response) => ({ status: response.statusCode, body: await json(response) }))
      .catch((error: unknown) => {
        const message = `Backchannel did not respond (${getErrorMessage(error)}). The request may or may not have taken effect.`
        throw new BackchannelError('unavailable', 'no_answer', message)
      })
    if (status === 200) return body as T
    const { error } = body as { error: { code: string; message: string } }
    throw new BackchannelError(status! >= 500 ? 'unavailable' : 'invalid', error.code, error.message)
  }

  return {
    reach: connectToService,
    act: (name, input) => requestOwnerApi(`/api/${name}`, input),
    upload({ chatId, name, key, isPasted, bytes }) {
      const query = new URLSearchParams({ chatId, name, ...(key && { key }), ...(isPasted && { pasted: '' }) })
      return requestOwnerApi(`/api/files?${query.toString()}`, Readable.from(bytes))
    },
  }
}
