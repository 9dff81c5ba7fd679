// The WebSocket client for the companion protocol.
import { once } from 'node:events'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import {
  COMPANION_FILE,
  type CompanionAddress,
  type CompanionCalls,
  type CompanionSettings,
} from '../../../contracts/index.ts'
import type { CompanionState, CompanionFrame, ServiceFrame, Wake } from '../../../contracts/index.ts'
import { createBrowserError } from './processes.ts'

const HANDSHAKE_TIMEOUT_MS = 4000
/** Longer than the handshake timeout, because the companion may be busy with a wake. */
const PONG_TIMEOUT_MS = 10_000

export type CallOptions = Partial<Pick<Wake, 'signal' | 'report' | 'commit'>>

export interface CompanionConnection {
  state: CompanionState
  /** Resolves when the connection closes for any reason. */
  closed: Promise<unknown>
  close(): void
  /** Pings the companion, and closes the connection if no pong arrives within `PONG_TIMEOUT_MS`. */
  probe(): Promise<unknown>
  /** Rejects if the companion returns an error or disconnects. */
  call<Name extends keyof CompanionCalls>(
    name: Name,
    input: Parameters<CompanionCalls[Name]>[0],
    settings: CompanionSettings,
    options?: CallOptions,
  ): Promise<ReturnType<CompanionCalls[Name]>>
}

interface PendingCall extends CallOptions {
  resolve(value: never): void
  reject(error: unknown): void
}

export const readAddress = (directory: string): Promise<CompanionAddress | undefined> =>
  readFile(join(directory, COMPANION_FILE), 'utf8')
    .then((text) => JSON.parse(text))
    .catch(() => undefined)

/** The address file outlives a killed companion, so only a handshake proves that one is running. */
export async function connectToCompanion(
  directory: string,
  onState: () => void,
): Promise<CompanionConnection | 'unresponsive' | undefined> {
  const address = await readAddress(directory)
  if (!address) return undefined
  const { WebSocket } = await import('ws')
  const socket = new WebSocket(`ws://127.0.0.1:${address.port}`, {
    headers: { authorization: `Bearer ${address.token}` },
  })
  const pendingCalls = new Map<number, PendingCall>()
  const sendFrame = (frame: ServiceFrame): void => socket.send(JSON.stringify(frame), () => {})
  const createDisconnectError = (): Error => createBrowserError('The connection to the browser companion was lost.')
  let lastId = 0
  let pendingProbe: Promise<unknown> | undefined

  function sendPing(): Promise<unknown> {
    const timer = setTimeout(connection.close, PONG_TIMEOUT_MS).unref()
    const pongReceived = new Promise((resolve) => socket.once('pong', resolve).ping())
    return Promise.race([pongReceived, connection.closed]).finally(() => clearTimeout(timer))
  }

  function handleCommit(id: number, call: PendingCall): void {
    try {
      sendFrame({ type: 'prompt', id, text: call.commit!() })
    } catch (error) {
      sendFrame({ type: 'cancel', id })
      // Reject with the commit error, but only after the companion has cleaned up and responded.
      call.resolve = () => call.reject(error)
    }
  }

  function handleFrame(frame: CompanionFrame): void {
    if (frame.type === 'state') {
      connection.state = frame.state
      return onState()
    }
    const call = pendingCalls.get(frame.id)
    if (frame.type === 'phase') call?.report?.(frame.text)
    else if (frame.type === 'commit' && call) handleCommit(frame.id, call)
    else if (frame.type === 'result') call?.resolve(frame.value as never)
    else if (frame.type === 'error') call?.reject(createBrowserError(frame.message))
  }

  const connection: Omit<CompanionConnection, 'state'> & Partial<CompanionConnection> = {
    closed: new Promise((resolve) => socket.on('close', resolve)),
    close: () => socket.terminate(),
    probe: () => (pendingProbe ??= sendPing().finally(() => (pendingProbe = undefined))),
    async call(name, input, settings, options = {}) {
      if (socket.readyState !== WebSocket.OPEN) throw createDisconnectError()
      void connection.probe()
      const id = ++lastId
      const sendCancel = (): void => sendFrame({ type: 'cancel', id })
      const result = new Promise<never>((resolve, reject) => pendingCalls.set(id, { ...options, resolve, reject }))
      sendFrame({ type: 'call', id, name, input, settings })
      if (options.signal?.aborted) sendCancel()
      options.signal?.addEventListener('abort', sendCancel)
      return result.finally(() => {
        pendingCalls.delete(id)
        options.signal?.removeEventListener('abort', sendCancel)
      })
    },
  }

  socket.on('error', () => socket.terminate())
  socket.on('close', () => pendingCalls.forEach(({ reject }) => reject(createDisconnectError())))
  socket.on('message', (data: Buffer) => handleFrame(JSON.parse(data.toString())))
  const signal = AbortSignal.timeout(HANDSHAKE_TIMEOUT_MS)
  await once(socket, 'message', { signal }).catch(connection.close)
  if (connection.state) return connection as CompanionConnection
  return signal.aborted ? 'unresponsive' : undefined
}
