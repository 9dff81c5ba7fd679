import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import { onTestFinished } from 'vitest'
import { sessionAdapter } from '../../../plugins/agents/codex/session/adapter.ts'
import { createSessionHarness } from '../../kit/index.ts'
import { createMcpServer } from './mcp-server.js'

export const formatStdioEntry = (name) => `
[mcp_servers.${name}]
command = ${JSON.stringify(process.execPath)}
args = [${JSON.stringify(join(import.meta.dirname, 'mcp-server.js'))}]
`

/** Resolves with the origin of a loopback server. */
export async function startHttpServer(handleRequest) {
  const server = createServer(handleRequest)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return `http://127.0.0.1:${server.address().port}`
}

async function handleMcpRequest(request, response) {
  if (request.method !== 'POST') return response.writeHead(405).end()
  const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true })
  await createMcpServer().connect(transport)
  return transport.handleRequest(request, response)
}

export const createPrompt = (text) => ({ id: randomUUID(), text })

export const getTurnEnd = (turn) => turn.listEvents('turn_end')[0]

/** Opens a session of the real program in `directory`, which defaults to its HOME. */
export async function openSession(codex, options) {
  const mcp = { url: `${await startHttpServer(handleMcpRequest)}/mcp`, token: 'secret', toolNames: ['get_variables'] }
  const env = { ...codex.env, OWNER_VALUE: 'kept' }
  const defaults = { directory: codex.home, extraArgs: [], instructions: '', mcp }
  const harness = createSessionHarness(sessionAdapter, env, { ...defaults, ...options })
  onTestFinished(harness.killProcesses)
  return { ...(await harness.open()), mcp, killProcesses: harness.killProcesses }
}
