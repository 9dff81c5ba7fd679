// `backchannel mcp`: forwards each message, so that the client and the service negotiate the protocol version directly.
import { getErrorMessage } from '../../../../kernel/index.ts'
import { StdioMeta, type CommandContext } from '../../../contracts/index.ts'
import { readLines } from '../../../lib/lines.ts'
import { listLocalClients } from '../clients.ts'
import { createGrantProvider } from './directory-grant.ts'
import { NotDeliveredError, reportRelayStart, sendMessage, type JsonRpcMessage, type McpEndpoint } from './http.ts'
import { createServiceLocator } from './service-locator.ts'

const PARSE_ERROR = -32700
const INVALID_REQUEST = -32600
const INTERNAL_ERROR = -32603

const CONNECTION_LOST_MESSAGE =
  'The connection to Backchannel closed before it responded, so this call may or may not have been executed. ' +
  'A wait, a read, or a write with the same requestId is safe to retry.'

/** These requests wait for an event, so they are aborted when the client closes stdin. */
const isLongPoll = ({ method, params }: JsonRpcMessage): boolean =>
  method === 'subscriptions/listen' || params?.name === 'chat_await' || params?.name === 'turn_completed'

/** Sets the flag after the client's own `_meta`, so that the client cannot override it. */
function markAsRelayed(request: JsonRpcMessage): JsonRpcMessage {
  if (request.method !== 'tools/call' && request.method !== 'tools/list') return request
  return { ...request, params: { ...request.params, _meta: { ...request.params?._meta, [StdioMeta.isRelayed]: true } } }
}

export async function runRelay(cli: CommandContext): Promise<void> {
  const locator = createServiceLocator(cli)
  const localClients = listLocalClients(cli.kernel)
  const workingDirectory = process.env.BACKCHANNEL_MCP_URL ? undefined : process.cwd()
  const pendingRequests = new Map<JsonRpcMessage, { controller: AbortController; finished: Promise<void> }>()
  let handshake: { protocolVersion?: string; clientName?: string } = {}
  // An agent that the service started needs no report.
  let hasReportedStart = !workingDirectory
  const getGrant = workingDirectory ? createGrantProvider(cli, workingDirectory) : undefined

  const writeMessage = (message: JsonRpcMessage): void => cli.print(JSON.stringify(message))
  const writeError = (id: JsonRpcMessage['id'], code: number, message: string): void =>
    writeMessage({ jsonrpc: '2.0', id, error: { code, message } })

  /** `undefined` for a client that may share this process among conversations. It passes its `sessionKey` or a handle. */
  const getSessionId = (): string | undefined => localClients.map(({ client }) => client.getSessionId?.()).find(Boolean)

  /** The project is added at the first tool call, so that a conversation that makes none changes no state. */
  async function addCallerMeta(call: JsonRpcMessage): Promise<JsonRpcMessage> {
    const sessionId = getSessionId()
    const callerMeta = {
      [StdioMeta.session]: sessionId,
      [StdioMeta.directory]: workingDirectory,
      [StdioMeta.directoryGrant]: await getGrant?.(call, sessionId),
      [StdioMeta.client]: handshake.clientName,
    }
    return { ...call, params: { ...call.params, _meta: { ...callerMeta, ...call.params?._meta } } }
  }

  async function forwardRequest(endpoint: McpEndpoint, request: JsonRpcMessage, signal: AbortSignal): Promise<void> {
    const outgoingRequest = markAsRelayed(request.method === 'tools/call' ? await addCallerMeta(request) : request)
    try {
      for await (const message of sendMessage(endpoint, outgoingRequest, handshake.protocolVersion, signal)) {
        if (request.method === 'initialize' && message.result) {
          const clientInfo = request.params?.clientInfo as { name: string }
          handshake = { protocolVersion: message.result.protocolVersion as string, clientName: clientInfo.name }
        }
        writeMessage(message)
        if (!message.method) return
      }
    } catch (error) {
      if (error instanceof NotDeliveredError) throw error
    }
    throw new Error(CONNECTION_LOST_MESSAGE)
  }

  async function handleRequest(request: JsonRpcMessage, signal: AbortSignal): Promise<void> {
    try {
      const endpoint = await locator.getEndpoint()
      if (!hasReportedStart) reportRelayStart(endpoint)
      hasReportedStart = true
      await forwardRequest(endpoint, request, signal).catch(async (error: unknown) => {
        if (!(error instanceof NotDeliveredError)) throw error
        await forwardRequest(await locator.getEndpoint(endpoint), request, signal)
      })
    } catch (error) {
      if (!signal.aborted) writeError(request.id, INTERNAL_ERROR, getErrorMessage(error))
    } finally {
      pendingRequests.delete(request)
    }
  }

  function handleLine(line: string): void {
    let message: JsonRpcMessage
    try {
      message = JSON.parse(line)
    } catch {
      return writeError(null, PARSE_ERROR, 'A line is not valid JSON.')
    }
    if (message?.jsonrpc !== '2.0') {
      return writeError(null, INVALID_REQUEST, 'Each line must be one JSON-RPC 2.0 message.')
    }
    if (message.method === 'notifications/cancelled') {
      // Closing the connection cancels exactly this request. A forwarded `requestId` could match another client's request.
      for (const [{ id }, { controller }] of pendingRequests) {
        if (id === message.params?.requestId) controller.abort()
      }
    } else if (message.method && message.id !== undefined) {
      const controller = new AbortController()
      pendingRequests.set(message, { controller, finished: handleRequest(message, controller.signal) })
    }
  }

  process.stdout.on('error', () => pendingRequests.forEach(({ controller }) => controller.abort()))
  const onOverflow = (maxLength: number): void =>
    writeError(null, INVALID_REQUEST, `A line exceeds ${maxLength} characters.`)
  for await (const line of readLines(process.stdin, { onOverflow })) {
    if (line.trim()) handleLine(line.trim())
  }
  for (const [request, { controller }] of pendingRequests) {
    if (isLongPoll(request)) controller.abort()
  }
  await Promise.all([...pendingRequests.values()].map(({ finished }) => finished))
}
