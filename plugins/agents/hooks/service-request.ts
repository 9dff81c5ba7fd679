// What the `hook` command's modes share. It runs after every tool call of every conversation, so its imports are minimal.
import { homedir } from 'node:os'
import { join } from 'node:path'
import { readEndpointFile } from '../../lib/endpoint-file.ts'
import { requestLoopback } from '../../lib/loopback-request.ts'

/** The names of the agent routes. */
export const HookRoutes = { event: 'hook', permission: 'hook-permission', wait: 'hook-wait' } as const

export const resolveDataDirectory = (option: string | undefined): string =>
  option || process.env.BACKCHANNEL_HOME || join(homedir(), '.backchannel')

function resolveEndpoint(dataDirectory: string): { origin: string; token: string } {
  const url = process.env.BACKCHANNEL_MCP_URL
  if (url) {
    const { origin, pathname } = new URL(url)
    return { origin, token: pathname.split('/').findLast(Boolean)! }
  }
  const { port, token, pid } = readEndpointFile(dataDirectory, 'agent')
  // Throws if the service has exited. Another program may then listen on `port`, and must not receive the token.
  if (pid) process.kill(pid, 0)
  return { origin: `http://127.0.0.1:${port}`, token }
}

export async function readJson(stream: AsyncIterable<Buffer>): Promise<Record<string, unknown>> {
  const chunks = []
  for await (const chunk of stream) chunks.push(chunk)
  return JSON.parse(Buffer.concat(chunks).toString().trim())
}

/** Resolves with the response's JSON, whatever its status. */
export async function postToService(
  dataDirectory: string,
  route: string,
  body: string,
  signal?: AbortSignal,
): Promise<Record<string, unknown>> {
  const { origin, token } = resolveEndpoint(dataDirectory)
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' }
  return readJson(await requestLoopback(`${origin}/${route}`, { headers, body, signal }))
}
