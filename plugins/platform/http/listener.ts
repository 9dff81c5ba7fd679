import { hash, timingSafeEqual } from 'node:crypto'
import { once } from 'node:events'
import type { Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import Koa from 'koa'
import { BackchannelError, isBackchannelError, getErrorMessage } from '../../../kernel/index.ts'
import type { Logger, PluginContext } from '../../../kernel/index.ts'
import { HTTP_STATUSES } from '../../contracts/index.ts'
import type { HttpContext, Listener, ListenerOptions } from '../../contracts/index.ts'
import { http as nodeHttp } from '../../lib/node-http.ts'
import { generateToken, writeEndpointFile, readOrGenerateToken } from './endpoint-file.ts'
import { trackRequests } from './request-tracker.ts'
import { assertTrustedOrigin } from './origins.ts'

const DRAIN_GRACE_MS = 1000

const hashToken = (token: string): Buffer => hash('sha256', token, 'buffer')

export function createListener(
  ctx: PluginContext,
  options: ListenerOptions,
  getAllowedHosts: () => string[],
): Listener {
  const endpointFile = join(ctx.kernel.home, options.file)
  let token = readOrGenerateToken(endpointFile)
  let tokenDigest = hashToken(token)
  let port = 0

  const app = new Koa().use(async (http) => {
    try {
      assertTrustedOrigin(http.headers, getAllowedHosts())
      await options.handle(http)
    } catch (error) {
      respondWithError(http, error, ctx.log)
    }
  })
  // Only connection-level errors reach this handler, such as a client disconnect.
  app.on('error', (err: unknown) => ctx.log.debug({ err }, 'a connection failed'))
  // The default `keepAliveTimeout` of 5 s would close connections just as polling clients reuse them.
  // The default `requestTimeout` of 5 min would abort a large upload over a slow connection.
  const server = nodeHttp.createServer({ keepAliveTimeout: 75_000, requestTimeout: 3600_000 }, app.callback())
  const requestTracker = trackRequests(server)

  if (options.upgrade) {
    server.on('upgrade', (request, socket, head) => {
      try {
        assertTrustedOrigin(request.headers, getAllowedHosts())
        options.upgrade?.(request, socket, head)
      } catch {
        socket.on('error', () => socket.destroy()).end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n')
      }
    })
  }

  ctx.onReady(async () => {
    port = await bindServer(server, options)
    ctx.onDrain(() => closeServer(server, options))
    writeEndpointFile(endpointFile, { port, token })
  })

  return {
    get token() {
      return token
    },
    rotateToken() {
      const nextToken = generateToken()
      writeEndpointFile(endpointFile, { port, token: nextToken })
      requestTracker.abortByToken(token)
      token = nextToken
      tokenDigest = hashToken(nextToken)
    },
    get origin() {
      return `http://127.0.0.1:${port}`
    },
    assertToken(candidate) {
      if (timingSafeEqual(hashToken(candidate.replace(/^Bearer +/i, '')), tokenDigest)) return
      const message = `The token is missing or invalid. The current token is in ${options.file}, in Backchannel's data directory.`
      throw new BackchannelError('unauthorized', 'unauthorized', message)
    },
  }
}

function respondWithError(http: HttpContext, error: unknown, log: Logger): void {
  let details: object = { code: 'internal', message: 'Internal error. See the Backchannel log for the cause.' }
  if (isBackchannelError(error)) {
    const { retryAfterSeconds } = { ...error.details } as { retryAfterSeconds?: unknown }
    const isRateLimited = typeof retryAfterSeconds === 'number'
    http.status = isRateLimited ? 429 : HTTP_STATUSES[error.kind]
    if (isRateLimited) http.set('Retry-After', String(retryAfterSeconds))
    details = { code: error.code, message: error.message, ...error.details }
  } else {
    // The URL is not logged, because it may contain a token.
    log.error({ err: error }, 'a request failed')
    http.status = 500
  }
  http.type = 'json'
  // For an object, Koa would load Node's `fetch` implementation, which takes a twentieth of the start-up time.
  http.body = JSON.stringify({ error: details })
}

async function bindServer(server: Server, { port, portKey }: ListenerOptions): Promise<number> {
  try {
    await once(server.listen(port ?? 0, '127.0.0.1'), 'listening')
    return (server.address() as AddressInfo).port
  } catch (error) {
    const isPortInUse = (error as NodeJS.ErrnoException).code === 'EADDRINUSE'
    const cause = isPortInUse
      ? `Port ${port} is already in use`
      : `Cannot listen on port ${port} (${getErrorMessage(error)})`
    const hint = `Set "${portKey}" in the config file to another port, or to null for any free one.`
    throw new BackchannelError('conflict', 'port_unavailable', `${cause}. ${hint}`)
  }
}

/** Waits up to `DRAIN_GRACE_MS` for in-flight responses, then closes the remaining connections. */
async function closeServer(server: Server, options: ListenerOptions): Promise<void> {
  const closed = once(server.close(), 'close')
  const idleCloseInterval = setInterval(() => server.closeIdleConnections(), 10)
  const forceCloseTimer = setTimeout(() => server.closeAllConnections(), DRAIN_GRACE_MS)
  try {
    await Promise.all([options.drain?.(), closed])
  } finally {
    clearInterval(idleCloseInterval)
    clearTimeout(forceCloseTimer)
  }
}
