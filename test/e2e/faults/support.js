import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { connect } from 'node:net'
import { join } from 'node:path'
import { execa } from 'execa'
import { onTestFinished } from 'vitest'
import { WebSocket } from 'ws'
import { definePlugin } from '../../../kernel/index.ts'
import { startWithFullState } from '../../support/full-state.js'
import { startWithDriver } from '../../support/scripted-driver.js'

export const MIB = 1024 * 1024
export const MCP_HEADERS = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' }
export const createAuthHeader = (token) => ({ authorization: `Bearer ${token}` })
export const formatToolCall = (name, args = {}, _meta) =>
  JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args, _meta } })

/** Prevents every action from starting an agent or a browser, or downloading one. */
const NO_SPAWN_CONFIG = {
  commandAgents: { codex: false, claude: false },
  agentChat: { automation: { browser: { executable: 'no-such-browser', origin: 'http://127.0.0.1:1' } } },
}

/** Starts the test kernel. `listCollection` enumerates a registry, so that tests also cover entries added later. */
export async function startWithRegistries({ config, plugins = [] } = {}) {
  let listCollection
  const collectorPlugin = definePlugin({
    name: 'lister',
    setup: (ctx) => void (listCollection = (collection) => ctx.all(collection)),
  })
  const started = await startWithDriver({
    config: {
      ...config,
      commandAgents: { ...config?.commandAgents, ...NO_SPAWN_CONFIG.commandAgents },
      agentChat: { automation: { ...config?.agentChat?.automation, ...NO_SPAWN_CONFIG.agentChat.automation } },
    },
    plugins: [collectorPlugin, ...plugins],
  })
  return { ...started, listCollection: (collection) => listCollection(collection) }
}

/** The result of `startWithFullState`, with `listCollection`. */
export async function startFullStateWithRegistries() {
  let started
  const state = await startWithFullState(async (options) => (started = await startWithRegistries(options)).service)
  return { ...state, listCollection: started.listCollection }
}

/** Sends `body`, which may be shorter than `contentLength`, and reads nothing until `readResponse` is called. */
export async function sendStalledRequest(
  { port, token },
  requestLine,
  body = '',
  contentLength = Buffer.byteLength(body),
) {
  const socket = connect(port, '127.0.0.1').pause()
  onTestFinished(() => socket.destroy())
  await once(socket, 'connect')
  const closed = new Promise((resolve) => socket.on('error', () => {}).once('close', resolve))
  const headers = {
    host: '127.0.0.1',
    connection: 'close',
    ...MCP_HEADERS,
    ...createAuthHeader(token),
    'content-length': contentLength,
  }
  const headerLines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`)
  socket.write(`${requestLine} HTTP/1.1\r\n${headerLines.join('')}\r\n${body}`)
  async function readResponse() {
    let responseText = ''
    socket.setEncoding('latin1').on('data', (chunk) => {
      responseText += chunk
      // An event stream leaves its connection open after its last chunk.
      if (chunk.endsWith('0\r\n\r\n') && responseText.endsWith('\n0\r\n\r\n')) socket.destroy()
    })
    socket.resume()
    await closed
    return responseText
  }
  return { socket, readResponse }
}

export async function openEventSocket({ port }, authFrame) {
  const socket = new WebSocket(`ws://127.0.0.1:${port}/api/events`)
  onTestFinished(() => socket.terminate())
  const frames = []
  socket.on('message', (frame) => frames.push(JSON.parse(frame))).on('error', () => {})
  const closed = new Promise((resolve) => socket.once('close', resolve))
  await once(socket, 'open')
  if (authFrame) socket.send(JSON.stringify(authFrame))
  return { socket, frames, closed }
}

/** Node terminates the service if its heap exceeds `mebibytes`. */
export const createHeapLimitEnvironment = (mebibytes) => ({
  PATH: process.env.PATH,
  NODE_OPTIONS: `--max-old-space-size=${mebibytes}`,
})

export async function getResidentMiB(service) {
  const { pid } = await service.act('service.status')
  return Number((await execa('ps', ['-o', 'rss=', '-p', `${pid}`])).stdout) / 1024
}

/** Maps the path of each file under `directory` to its content. */
export function readFilesRecursively(directory) {
  const files = readdirSync(directory, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
  const paths = files.map(({ parentPath, name }) => join(parentPath, name))
  return Object.fromEntries(paths.map((path) => [path, readFileSync(path, 'latin1')]))
}
