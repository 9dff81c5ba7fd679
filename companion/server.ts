// The WebSocket server for the companion protocol.
import { hash, randomBytes, timingSafeEqual } from 'node:crypto'
import { once } from 'node:events'
import type { IncomingMessage } from 'node:http'
import type { AddressInfo } from 'node:net'
import { WebSocketServer, type WebSocket } from 'ws'
import type { CompanionAddress, CompanionCalls, CompanionState } from '../plugins/contracts/index.ts'
import type { CompanionFrame, ServiceFrame } from '../plugins/contracts/index.ts'
import type { Caller } from './jobs.ts'
import { UnsentError, summarizeError } from './errors.ts'

export type Handlers = {
  [Name in keyof CompanionCalls]: (
    caller: Caller,
    ...input: Parameters<CompanionCalls[Name]>
  ) => Promise<ReturnType<CompanionCalls[Name]>>
}

interface ActiveCall {
  controller: AbortController
  isCancelled: boolean
  resolvePrompt?(text: string): void
}

const sendFrame = (socket: WebSocket, frame: CompanionFrame): void => socket.send(JSON.stringify(frame), () => {})
const computeDigest = (text: string): Buffer => hash('sha256', text, 'buffer')

function serveSocket(socket: WebSocket, handlers: Handlers): void {
  const activeCalls = new Map<number, ActiveCall>()

  async function handleCall({ id, name, input, settings }: Extract<ServiceFrame, { type: 'call' }>): Promise<void> {
    const call: ActiveCall = { controller: new AbortController(), isCancelled: false }
    const { signal } = call.controller
    const caller: Caller = {
      settings,
      signal,
      hasCancelled: () => call.isCancelled,
      reportPhase: (text) => sendFrame(socket, { type: 'phase', id, text }),
      requestPrompt: () =>
        new Promise((resolve, reject) => {
          signal.throwIfAborted()
          signal.addEventListener('abort', () => reject(signal.reason))
          const timeoutError = new UnsentError('failed', 'Timed out waiting for the prompt from the service.')
          setTimeout(() => reject(timeoutError), settings.waitsMs.phase).unref()
          call.resolvePrompt = resolve
          sendFrame(socket, { type: 'commit', id })
        }),
    }
    activeCalls.set(id, call)
    try {
      if (!Object.hasOwn(handlers, name))
        throw new Error('The running companion does not support this call. Restart the browser.')
      sendFrame(socket, { type: 'result', id, value: await handlers[name](caller, input as never) })
    } catch (error) {
      sendFrame(socket, { type: 'error', id, message: summarizeError(error) })
    } finally {
      activeCalls.delete(id)
    }
  }

  function handleFrame(frame: ServiceFrame): void {
    const call = activeCalls.get(frame.id)
    if (frame.type === 'call') void handleCall(frame)
    else if (frame.type === 'prompt') call?.resolvePrompt?.(frame.text)
    else if (frame.type === 'cancel' && call) {
      call.isCancelled = true
      call.controller.abort(new UnsentError('cancelled', 'The wake was cancelled before Send.'))
    }
  }

  socket.on('message', (data: Buffer) => {
    try {
      handleFrame(JSON.parse(data.toString()))
    } catch {
      socket.close(1007)
    }
  })
  socket.on('error', () => socket.terminate())
  // A job that has already clicked Send still finishes, so that `recover` can return its outcome.
  socket.on('close', () =>
    activeCalls.forEach(({ controller }) =>
      controller.abort(new UnsentError('failed', 'The service disconnected before Send.')),
    ),
  )
}

export async function listen(handlers: Handlers, getState: () => CompanionState) {
  const token = randomBytes(32).toString('base64url')
  const server = new WebSocketServer({
    host: '127.0.0.1',
    port: 0,
    maxPayload: 8 * 1024 * 1024,
    // A web page always sends an Origin, and the service never does.
    verifyClient: ({ req: { headers } }: { req: IncomingMessage }) =>
      !headers.origin && timingSafeEqual(computeDigest(headers.authorization ?? ''), computeDigest(`Bearer ${token}`)),
  })
  server.on('connection', (socket) => {
    serveSocket(socket, handlers)
    sendFrame(socket, { type: 'state', state: getState() })
  })
  await once(server, 'listening')
  const address: CompanionAddress = { port: (server.address() as AddressInfo).port, token, pid: process.pid }
  return {
    address,
    broadcastState: () => server.clients.forEach((socket) => sendFrame(socket, { type: 'state', state: getState() })),
  }
}
