// Connects to the shared `app-server` in which an interactive Codex runs its threads.
import { on, once } from 'node:events'
import { existsSync } from 'node:fs'
import { realpath } from 'node:fs/promises'
import { createConnection } from 'node:net'
import { join } from 'node:path'
import { connectRpcClient, type RpcClient } from '../rpc-client.ts'
import { getConfigDirectory } from '../settings.ts'

const HANDSHAKE_TIMEOUT_MS = 10_000

/** Resolves with `undefined` if no daemon is running. Never starts one. `signal` closes the connection. */
export async function connectToDaemon(signal: AbortSignal): Promise<RpcClient | undefined> {
  const socketPath = join(getConfigDirectory(), 'app-server-control', 'app-server-control.sock')
  if (!existsSync(socketPath)) return undefined
  const { WebSocket } = await import('ws')
  // The path of a Unix socket is limited to about 100 bytes, so Codex puts a symlink here.
  const path = await realpath(socketPath)
  const socket = new WebSocket('ws://localhost/', {
    createConnection: () => createConnection({ path, signal }),
    perMessageDeflate: false,
  })
  // The end of `frames` reports a failure.
  socket.on('error', () => {})
  const frames = on(socket, 'message', { close: ['close'] })
  async function* readMessages(): AsyncGenerator<object> {
    for await (const [data] of frames) yield JSON.parse(String(data))
  }

  const timer = setTimeout(() => socket.terminate(), HANDSHAKE_TIMEOUT_MS)
  try {
    await once(socket, 'open')
    const send = (message: object): void => socket.send(JSON.stringify(message))
    return await connectRpcClient({ send, messages: readMessages() }, { experimentalApi: true })
  } catch (error) {
    socket.terminate()
    // A daemon that was killed leaves its socket file behind.
    if ((error as NodeJS.ErrnoException).code === 'ECONNREFUSED') return undefined
    throw error
  } finally {
    clearTimeout(timer)
  }
}
