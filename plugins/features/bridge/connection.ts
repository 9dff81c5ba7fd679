// With server-process.ts, the only user of the MCP client SDK. Both are loaded only if a server is configured.
import { setTimeout as sleep } from 'node:timers/promises'
import { Client, ProtocolError, SdkHttpError } from '@modelcontextprotocol/client'
import { SSEClientTransport, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import type { CallToolResult, Tool, Transport } from '@modelcontextprotocol/client'
import { getErrorMessage } from '../../../kernel/index.ts'
import { version } from '../../lib/package.ts'
import type { Progress, SpawnProgram } from '../../contracts/index.ts'
import { exemptLoopbackFromGlobalProxy } from '../../lib/global-proxy.ts'
import { startServerProcess, type ServerProcess } from './server-process.ts'
import type { HttpTarget, LaunchOptions } from './launch.ts'

export type { CallToolResult, Tool }

/** Disables the SDK's timeout. Callers enforce their own with the service's `Clock`. */
const NO_TIMEOUT = { timeout: 2 ** 31 - 1 }
const SESSION_CLOSE_TIMEOUT_MS = 500
const MAX_DISPLAYED_LENGTH = 600
/** An error may quote a whole response body. */
const MAX_REDACTED_LENGTH = 4000

export interface CallOptions {
  signal: AbortSignal
  onprogress(progress: Progress): void
}

export interface Connection {
  open(): Promise<void>
  listTools(): Promise<Tool[]>
  /**
   * A protocol error is returned as an error result. `expired` means that the HTTP session is unknown, and the tool did
   * not run.
   */
  callTool(tool: Tool, args: Record<string, unknown>, options: CallOptions): Promise<CallToolResult | 'expired'>
  /** Formats `cause` and the end of the server's stderr for the owner, with secrets redacted. */
  formatError(cause: unknown): string
  close(): Promise<void>
}

export interface ConnectionEvents {
  /** Called when the tool list has changed, or the transport has reported an error. */
  onCheckNeeded(): void
  onExit(reason: string): void
}

function createHttpTransport({ url, headers, isSse }: HttpTarget): Transport {
  exemptLoopbackFromGlobalProxy(new URL(url).hostname)
  return new (isSse ? SSEClientTransport : StreamableHTTPClientTransport)(new URL(url), { requestInit: { headers } })
}

function describeError(cause: unknown): string {
  if (cause instanceof SdkHttpError) {
    const hint = [401, 403].includes(cause.status) ? ' Check its "headers".' : ''
    return `The server responded with HTTP status ${cause.status}.${hint}`
  }
  const { cause: innerCause, code, syscall } = Object(cause)
  if (syscall) return `The server is unreachable (${code}).`
  return innerCause instanceof Error ? describeError(innerCause) : getErrorMessage(cause)
}

export function createConnection(
  startProgram: SpawnProgram,
  { target, redact }: LaunchOptions,
  { onCheckNeeded, onExit }: ConnectionEvents,
): Connection {
  const child: ServerProcess | undefined = 'command' in target ? startServerProcess(startProgram, target) : undefined
  const transport = child?.transport ?? createHttpTransport(target as HttpTarget)
  void child?.exitReason.then((reason) => {
    onExit(reason)
    transport.onclose?.()
  })

  const client = new Client(
    { name: 'backchannel', version },
    {
      // Some programs exit when they are asked for a newer revision before they are initialised.
      versionNegotiation: { mode: 'url' in target && !target.isSse ? 'auto' : 'legacy' },
      listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: onCheckNeeded } },
    },
  )

  return {
    async open() {
      await client.connect(transport, NO_TIMEOUT)
      // A child process reports its exit. For a remote server, a stream error is the only failure signal.
      if (!child) client.onerror = onCheckNeeded
    },

    async listTools() {
      if (!client.getServerCapabilities()?.tools) return []
      return (await client.listTools(undefined, { ...NO_TIMEOUT, cacheMode: 'refresh' })).tools
    },

    async callTool({ name, inputSchema }, args, options) {
      try {
        // Omitting `outputSchema` stops the SDK from rejecting a result that does not match it.
        const toolDefinition = { name, inputSchema }
        return await client.callTool({ name, arguments: args }, { ...options, ...NO_TIMEOUT, toolDefinition })
      } catch (error) {
        if (error instanceof ProtocolError) return { isError: true, content: [{ type: 'text', text: error.message }] }
        if (error instanceof SdkHttpError && error.status === 404 && transport.sessionId) return 'expired'
        throw error
      }
    },

    formatError(cause) {
      const stderr = redact(child?.getStderr() ?? '').trim()
      return [
        redact(describeError(cause).slice(0, MAX_REDACTED_LENGTH)).slice(0, MAX_DISPLAYED_LENGTH),
        stderr.slice(-MAX_DISPLAYED_LENGTH),
      ]
        .filter(Boolean)
        .join('\n')
    },

    async close() {
      if (transport instanceof StreamableHTTPClientTransport) {
        // Lets the server release the session. The timeout bounds the wait for an unresponsive server.
        await Promise.race([transport.terminateSession().catch(() => {}), sleep(SESSION_CLOSE_TIMEOUT_MS)])
      }
      await transport.close()
      await child?.exitReason
    },
  }
}
