// Sends one JSON-RPC message over Streamable HTTP. The service is stateless, so requests are independent.
import type { IncomingMessage } from 'node:http'
import { json } from 'node:stream/consumers'
import { RELAY_START_ROUTE } from '../../../contracts/index.ts'
import { readLines } from '../../../lib/lines.ts'
import { requestLoopback } from '../../../lib/loopback-request.ts'

/** A response is one line. The largest is a 32 MiB result, sent as text and as structured content, with escapes. */
const MAX_RESPONSE_LENGTH = 256 * 1024 * 1024

const REPORT_TIMEOUT_MS = 2000

export interface JsonRpcMessage {
  jsonrpc: '2.0'
  id?: string | number | null
  method?: string
  params?: { _meta?: Record<string, unknown> } & Record<string, unknown>
  result?: Record<string, unknown>
  error?: { code: number; message: string }
}

export interface McpEndpoint {
  url: string
  token?: string
}

/** The service has certainly not processed the message, so a retry is safe. */
export class NotDeliveredError extends Error {}

const encodeHeaderValue = (value: string): string =>
  /^[!-~]+$/.test(value) ? value : `=?base64?${Buffer.from(value).toString('base64')}?=`

/** Since protocol version 2026-07-28, a request states its version and repeats its method and target in headers. */
function buildProtocolHeaders(
  { method, params }: JsonRpcMessage,
  negotiatedVersion: string | undefined,
): Record<string, string> {
  const protocolVersion = params?._meta?.['io.modelcontextprotocol/protocolVersion']
  if (typeof protocolVersion !== 'string') return negotiatedVersion ? { 'mcp-protocol-version': negotiatedVersion } : {}
  const targetName = params?.name ?? params?.uri
  return {
    'mcp-protocol-version': encodeHeaderValue(protocolVersion),
    'mcp-method': encodeHeaderValue(method!),
    ...(typeof targetName === 'string' && { 'mcp-name': encodeHeaderValue(targetName) }),
  }
}

async function readJsonResponse(response: IncomingMessage, { id }: JsonRpcMessage): Promise<JsonRpcMessage> {
  const body = (await json(response).catch(() => undefined)) as Partial<JsonRpcMessage> | undefined
  if (body?.jsonrpc) return { ...body, jsonrpc: '2.0', id }
  const status = response.statusCode!
  const reason = body?.error?.message ?? `A program other than Backchannel responded (HTTP ${status}).`
  if (status === 401 || !body?.error) throw new NotDeliveredError(reason)
  return { jsonrpc: '2.0', id, error: { code: -32600, message: reason } }
}

/** Makes the service search for a conversation that has just been opened in a terminal. A failure is ignored. */
export function reportRelayStart({ url, token }: McpEndpoint): void {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' }
  const signal = AbortSignal.timeout(REPORT_TIMEOUT_MS)
  requestLoopback(new URL(`/${RELAY_START_ROUTE}`, url), { headers, body: '{}', signal }).then(
    (response) => response.on('error', () => {}).resume(),
    () => {},
  )
}

/** Yields any progress notifications, then the response. */
export async function* sendMessage(
  { url, token }: McpEndpoint,
  message: JsonRpcMessage,
  negotiatedVersion: string | undefined,
  signal: AbortSignal,
): AsyncGenerator<JsonRpcMessage> {
  const headers = {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    ...(token && { authorization: `Bearer ${token}` }),
    ...buildProtocolHeaders(message, negotiatedVersion),
  }
  // Uses a new connection: on a reused one, an earlier exit of the service is indistinguishable from a crash during this request.
  const response = await requestLoopback(url, { headers, body: JSON.stringify(message), signal }).catch(
    (error: NodeJS.ErrnoException) => {
      throw error.code === 'ECONNREFUSED' ? new NotDeliveredError('Backchannel refused the connection.') : error
    },
  )
  if (!response.headers['content-type']?.startsWith('text/event-stream'))
    return yield await readJsonResponse(response, message)
  for await (const line of readLines(response, { maxLength: MAX_RESPONSE_LENGTH })) {
    if (/^data:\s*\S/.test(line)) yield JSON.parse(line.slice('data:'.length))
  }
}
