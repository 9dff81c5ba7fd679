// Detects the exit of a thread's terminal, which the daemon does not report while the thread has a turn. The terminal
// serves an MCP server on loopback for the threads that it loads, so an idle connection to that ends with its process.
import { createConnection } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import type { RpcClient } from '../rpc-client.ts'

const TERMINAL_SERVER_NAME = 'codex_tui'
const LOOPBACK_HOST = '127.0.0.1'
const RECONNECT_DELAY_MS = 50

async function findTerminalPort(client: RpcClient, threadId: string): Promise<number | undefined> {
  const { data } = await client.sendRequest<{ data: { httpOrigin?: string | null }[] }>('mcpServerStatus/list', {
    threadId,
    serverName: TERMINAL_SERVER_NAME,
    detail: 'toolsAndAuthOnly',
  })
  const origin = URL.parse(data[0]?.httpOrigin ?? '')
  return origin?.hostname === LOOPBACK_HOST && origin.port ? Number(origin.port) : undefined
}

/** Sends nothing. Resolves with the code of the error that ended the connection, if any. */
function holdConnection(port: number, signal: AbortSignal): Promise<string | undefined> {
  return new Promise((resolve) => {
    createConnection({ host: LOOPBACK_HOST, port, signal })
      .on('error', (error: NodeJS.ErrnoException) => resolve(error.code))
      .on('close', () => resolve(undefined))
      .resume()
      .unref()
  })
}

/** Resolves with `true` at the exit, or with `false` if the thread has no such server. Rejects when `signal` aborts. */
export async function waitForTerminalExit(client: RpcClient, threadId: string, signal: AbortSignal): Promise<boolean> {
  const port = await findTerminalPort(client, threadId)
  if (!port) return false
  // A running terminal may close an idle connection too.
  while ((await holdConnection(port, signal)) !== 'ECONNREFUSED')
    await sleep(RECONNECT_DELAY_MS, undefined, { signal, ref: false })
  return true
}
