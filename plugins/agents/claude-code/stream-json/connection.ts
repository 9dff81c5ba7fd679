// Matches control requests with their responses, and passes every other message to a listener.
import { randomUUID } from 'node:crypto'
import type { JsonProcess } from '../../../contracts/index.ts'
import { createSessionError } from '../../../lib/session-error.ts'
import { classifyStartupFailure } from './failures.ts'
import type { Message } from './protocol.ts'

export interface Connection {
  send(message: object): void
  /** Rejects if Claude Code responds with an error or exits. */
  sendRequest<Response>(subtype: string, parameters?: object): Promise<Response>
  sendResponse(requestId: string, response: object): void
  isClosed(): boolean
  /** Resolves after the last message. */
  closed: Promise<void>
}

export function createConnection(child: JsonProcess, listener: (message: Message) => void): Connection {
  const pendingRequests = new Map<string, PromiseWithResolvers<unknown>>()
  let exitError: Error = new Error('Claude Code exited before it responded.')
  let isClosed = false

  const sendControlResponse = (response: object): void => child.send({ type: 'control_response', response })

  function dispatchMessage(message: Message): void {
    if (message.type === 'control_response') {
      const { subtype, request_id: requestId, response, error } = message.response
      const request = pendingRequests.get(requestId)
      pendingRequests.delete(requestId)
      if (subtype === 'success') request?.resolve(response ?? {})
      else request?.reject(createSessionError({ cause: 'unsupported', message: `Claude Code refused: ${error}` }))
    } else if (message.type === 'result' && message.startup_failure_reason) {
      exitError = createSessionError(classifyStartupFailure(message))
    } else {
      listener(message)
    }
  }

  async function readMessages(): Promise<void> {
    for await (const message of child.messages as AsyncIterable<Message>) {
      try {
        dispatchMessage(message)
      } catch (error) {
        // A message of an unexpected shape is ignored like an unknown one, but a request would block the turn.
        if (message.type !== 'control_request') continue
        sendControlResponse({ subtype: 'error', request_id: message.request_id, error: String(error) })
      }
    }
  }

  function handleClose(): void {
    isClosed = true
    for (const request of pendingRequests.values()) request.reject(exitError)
  }

  return {
    send: (message) => child.send(message),
    sendRequest<Response>(subtype: string, parameters?: object) {
      if (isClosed) return Promise.reject(exitError)
      const requestId = randomUUID()
      const request = Promise.withResolvers<unknown>()
      pendingRequests.set(requestId, request)
      child.send({ type: 'control_request', request_id: requestId, request: { subtype, ...parameters } })
      return request.promise as Promise<Response>
    },
    sendResponse: (requestId, response) => sendControlResponse({ subtype: 'success', request_id: requestId, response }),
    isClosed: () => isClosed,
    closed: readMessages().then(handleClose, handleClose),
  }
}
