import type { IncomingMessage, Server, ServerResponse } from 'node:http'

/** The connection is destroyed if the client stops sending its request, or reading the response, for this long. */
const STALL_TIMEOUT_MS = 120_000

const hasToken = ({ url = '', headers }: IncomingMessage, token: string): boolean =>
  url.includes(token) || !!headers.authorization?.includes(token)

/** Tracks in-flight requests, and destroys those that stall for `stallTimeoutMs`. */
export function trackRequests(
  server: Server,
  stallTimeoutMs = STALL_TIMEOUT_MS,
): { abortByToken(token: string): void } {
  const openResponses = new Set<ServerResponse>()

  server.on('request', (request, response) => {
    openResponses.add(response)
    response.once('close', () => openResponses.delete(response))
    // A long poll is idle too, but its request is complete and its response has nothing buffered.
    response.setTimeout(stallTimeoutMs, () => {
      if (!request.complete || response.writableLength > 0) response.destroy()
    })
  })

  return {
    /**
     * Aborts the streaming responses and incomplete requests that carry `token`. The rotation request itself is
     * neither.
     */
    abortByToken(token) {
      for (const response of openResponses) {
        if (hasToken(response.req, token) && (response.headersSent || !response.req.complete)) response.destroy()
      }
    },
  }
}
