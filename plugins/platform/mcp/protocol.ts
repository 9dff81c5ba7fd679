import type { IncomingMessage, ServerResponse } from 'node:http'
import { toNodeHandler } from '@modelcontextprotocol/node'
import { createMcpHandler } from '@modelcontextprotocol/server'
import type { Logger } from '../../../kernel/index.ts'
import type { Clock } from '../../contracts/index.ts'
import { createCallRegistry } from './call-registry.ts'
import { createSessionId, SESSION_ID_HEADER } from './client-extensions.ts'
import { createServerFactory } from './server.ts'
import type { ToolRegistry } from './tool-registry.ts'

/**
 * Below the common proxy idle timeout of 60 s, and above the default wait duration, so that a default wait needs none.
 */
const KEEP_ALIVE_INTERVAL_MS = 56_000
/** Node buffers the headers until the first write. A client that receives them early processes the result sooner. */
const HEADER_FLUSH_DELAY_MS = 3

export interface ProtocolHandler {
  handle(request: IncomingMessage, response: ServerResponse, body: unknown, boundToken?: string): Promise<void>
  /** Aborts every running call, and every call that begins later. */
  drain(): void
  /** Aborts every running call. */
  abortCalls(): void
}

export function createProtocolHandler(toolRegistry: ToolRegistry, clock: Clock, log: Logger): ProtocolHandler {
  const calls = createCallRegistry(clock)
  const createServer = createServerFactory(toolRegistry, calls, clock, log)
  const onerror = (err: Error): void => log.debug({ err }, 'an MCP request was rejected')

  // Without `sse`, nothing is sent during a wait, and Claude Code times out after 60 s.
  const handler = createMcpHandler(createServer, {
    responseMode: 'sse',
    keepAliveMs: KEEP_ALIVE_INTERVAL_MS,
    onerror,
  })
  const handleWithSdk = toNodeHandler(handler, { onerror })
  return {
    async handle(request, response, body, boundToken) {
      setTimeout(
        () => response.headersSent && !response.writableEnded && response.flushHeaders(),
        HEADER_FLUSH_DELAY_MS,
      )
      if (boundToken) Object.assign(request, { auth: { token: boundToken, clientId: '', scopes: [] } })
      const sessionId = createSessionId(body)
      if (sessionId) response.setHeader(SESSION_ID_HEADER, sessionId)
      await handleWithSdk(request, response, body)
    },
    drain: calls.drain,
    abortCalls: calls.abortAll,
  }
}
