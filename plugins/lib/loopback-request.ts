// HTTP to this computer. Under NODE_USE_ENV_PROXY, `fetch` and the global agent would send it to the proxy, token included.
import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http'
import type { Readable } from 'node:stream'

import { http } from './node-http.ts'

const { Agent, request } = http

export interface LoopbackRequestOptions {
  /** Default: `POST` with a body, otherwise `GET`. */
  method?: string
  headers?: OutgoingHttpHeaders
  body?: string | Uint8Array | Readable
  signal?: AbortSignal
}

/** Resolves when the response's headers arrive; the caller must consume its body. Each call opens its own connection. */
export function requestLoopback(url: string | URL, options: LoopbackRequestOptions = {}): Promise<IncomingMessage> {
  const { body, method = body === undefined ? 'GET' : 'POST', headers, signal } = options
  return new Promise((resolve, reject) => {
    // With `Connection: close`, a server that answers before it has read the whole body resets the connection.
    const agent = new Agent({ keepAlive: true })
    const clientRequest = request(url, { method, headers, signal, agent }, resolve)
    clientRequest.on('error', reject).on('close', () => agent.destroy())
    if (typeof body === 'object' && 'pipe' in body)
      body.on('error', (error) => clientRequest.destroy(error)).pipe(clientRequest)
    else clientRequest.end(body)
  })
}
