import type { IncomingMessage } from 'node:http'
import type { Duplex } from 'node:stream'
import type { WebSocket, WebSocketServer } from 'ws'
import { assertValid, Type } from '../../../kernel/index.ts'
import { EventTopics } from '../../contracts/index.ts'
import type { AccessControl } from './access.ts'
import type { EventLog } from './event-log.ts'
import type { Signer } from './signatures.ts'
import { streamEvents } from './socket-stream.ts'

const AUTH_TIMEOUT_MS = 5000
const MAX_FRAME_BYTES = 16 * 1024
const UNAUTHORIZED_CLOSE_CODE = 4401

const AuthFrame = Type.Object({
  token: Type.String(),
  after: Type.Optional(Type.Integer()),
  topics: Type.Optional(EventTopics),
})

export interface EventSocketServer {
  handleUpgrade: (request: IncomingMessage, socket: Duplex, head: Buffer) => void
  terminateClients(): void
  close(): void
}

/** Streams owner events over WebSocket. A client receives nothing until its first frame supplies a valid token. */
export function createEventSocketServer(events: EventLog, access: AccessControl, signer: Signer): EventSocketServer {
  let server: WebSocketServer | undefined
  let isClosed = false

  async function handleUpgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    socket.on('error', () => socket.destroy())
    // Imported lazily, because `ws` loads `node:tls`.
    const { WebSocketServer } = await import('ws')
    if (isClosed) return void socket.destroy()
    server ??= new WebSocketServer({ noServer: true, path: '/api/events', maxPayload: MAX_FRAME_BYTES })
    server.handleUpgrade(request, socket, head, authenticateSocket)
  }

  function authenticateSocket(socket: WebSocket): void {
    const closeUnauthorized = (): void =>
      socket.close(UNAUTHORIZED_CLOSE_CODE, 'The first frame must be {"token": "<owner token>"}.')
    const authTimer = setTimeout(closeUnauthorized, AUTH_TIMEOUT_MS).unref()
    socket.on('error', () => socket.terminate())
    socket.once('message', (frame: Buffer) => {
      clearTimeout(authTimer)
      try {
        const authFrame: unknown = JSON.parse(frame.toString())
        assertValid(AuthFrame, authFrame)
        const deviceId = access.authenticate(authFrame.token)
        if (deviceId) access.trackConnection(deviceId, socket, () => socket.terminate())
        streamEvents(socket, events, authFrame, (json) => (deviceId ? signer.rewriteForDevice(json, deviceId) : json))
      } catch {
        closeUnauthorized()
      }
    })
  }

  const terminateClients = (): void => server?.clients.forEach((socket) => socket.terminate())
  return {
    terminateClients,
    handleUpgrade: (request, socket, head) => void handleUpgrade(request, socket, head),
    close() {
      isClosed = true
      terminateClients()
    },
  }
}
