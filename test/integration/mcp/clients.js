import { Client as ClientV1 } from '@modelcontextprotocol/sdk/client/index.js'
import { StreamableHTTPClientTransport as TransportV1 } from '@modelcontextprotocol/sdk/client/streamableHttp.js'

/** Each generation of the official client, behind one interface. */
export const CLIENTS = {
  'the version 1 SDK': async (service) => {
    const client = new ClientV1({ name: 'old', version: '1' })
    await client.connect(new TransportV1(new URL(`${service.agent().origin}/mcp/${service.agent().token}`)))
    return { client, callTool: (request, options) => client.callTool(request, undefined, options) }
  },
  'a 2025 client': (service) => wrapV2Client(service.connectMcp()),
  'a 2026 client': (service) =>
    wrapV2Client(service.connectMcp({ versionNegotiation: { mode: { pin: '2026-07-28' } } })),
}
const wrapV2Client = async (clientPromise) => {
  const client = await clientPromise
  return { client, callTool: (request, options) => client.callTool(request, options) }
}
