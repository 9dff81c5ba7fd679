// The JSON-RPC dialect of `codex app-server`, which omits the `jsonrpc` field.
import type { JsonProcess } from '../../contracts/index.ts'
import { version } from '../../lib/package.ts'

export type RequestId = number | string

/** A notification, or a request if it has an `id`. */
export interface ServerMessage {
  id?: RequestId
  method: string
  params?: object
}

interface RpcResponse {
  id: RequestId
  result?: unknown
  error?: { code: number; message: string }
}

/** An error response. Any other rejection of `sendRequest` means that the process has exited. */
export class RpcError extends Error {
  code: number

  constructor({ code, message }: { code: number; message: string }) {
    super(message)
    this.code = code
  }
}

export const INVALID_REQUEST = -32600
export const METHOD_NOT_FOUND = -32601

export interface RpcClient {
  sendRequest<Result>(method: string, params: object): Promise<Result>
  sendResult(id: RequestId, result: object): void
  /**
   * `listener` first gets the notifications so far. A request that precedes it, or for which it does not return
   * `true`, gets an error response.
   */
  setListener(listener: (message: ServerMessage) => boolean): void
  /** Resolves after the last message, when the process has exited. */
  closed: Promise<void>
}

function createRpcClient(child: JsonProcess): RpcClient {
  const pendingRequests = new Map<RequestId, PromiseWithResolvers<unknown>>()
  const earlyNotifications: ServerMessage[] = []
  let listener = (message: ServerMessage): boolean => {
    if (message.id === undefined) earlyNotifications.push(message)
    return false
  }
  let nextId = 0
  let exitError: Error | undefined

  function dispatchServerMessage(message: ServerMessage): void {
    let error = { code: METHOD_NOT_FOUND, message: `Backchannel does not support ${message.method}` }
    try {
      if (listener(message)) return
    } catch (cause) {
      // Another version of Codex may change a message's shape, which must not end the session.
      error = { code: INVALID_REQUEST, message: `Backchannel cannot read ${message.method}: ${String(cause)}` }
    }
    if (message.id !== undefined) child.send({ id: message.id, error })
  }

  function settleRequest({ id, result, error }: RpcResponse): void {
    const request = pendingRequests.get(id)
    pendingRequests.delete(id)
    if (error) request?.reject(new RpcError(error))
    else request?.resolve(result)
  }

  async function readMessages(): Promise<void> {
    let cause: unknown
    try {
      for await (const message of child.messages) {
        if (typeof Object(message).method === 'string') dispatchServerMessage(message as ServerMessage)
        else settleRequest(message as RpcResponse)
      }
    } catch (error) {
      cause = error
    }
    exitError = new Error('the process exited without a response', { cause })
    for (const request of pendingRequests.values()) request.reject(exitError)
  }

  return {
    async sendRequest<Result>(method: string, params: object) {
      if (exitError) throw exitError
      const id = nextId++
      const request = Promise.withResolvers<unknown>()
      pendingRequests.set(id, request)
      child.send({ id, method, params })
      return request.promise as Promise<Result>
    },
    sendResult: (id, result) => child.send({ id, result }),
    setListener(newListener) {
      listener = newListener
      for (const message of earlyNotifications.splice(0)) dispatchServerMessage(message)
    },
    closed: readMessages(),
  }
}

/** Performs the handshake. `codexHome` is the directory of Codex's config. */
export async function connectRpcClient(
  child: JsonProcess,
  capabilities?: object,
): Promise<RpcClient & { codexHome: string }> {
  const client = createRpcClient(child)
  const clientInfo = { name: 'backchannel', title: 'Backchannel', version }
  const { codexHome } = await client.sendRequest<{ codexHome: string }>('initialize', { clientInfo, capabilities })
  child.send({ method: 'initialized' })
  return { ...client, codexHome }
}
