// The time from a follow-up to the model's request, for the real Claude Code and Codex on scripted models: from a bare
// script that drives the program (the floor), and through `chat.send`. The floor is taken without an MCP server, and with
// one that lists a live session's tools, since an agent processes its tools for each request. A third script
// also does what any durable service must: it receives the prompt over HTTP, and syncs it to disk first.
import { randomUUID } from 'node:crypto'
import { EventEmitter, once } from 'node:events'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import Sqlite from 'better-sqlite3'
import { OMITTED_TOOL_SURFACES } from '../../plugins/agents/codex/settings.ts'
import { createJsonProcess } from '../../plugins/lib/json-process.ts'
import { startScriptedClaude } from '../support/claude.js'
import { startScriptedCodex } from '../support/codex.js'
import { createTempDirectory } from '../support/directories.js'
import { createDataDirectory, postJson, startService } from './harness.js'

const WARMUP_COUNT = 5
/** Per agent. Sampling ends early after this time, so that the part takes under two minutes on a loaded machine too. */
const MAX_SAMPLING_MS = 40_000
const TURN_TIMEOUT_MS = 30_000
/** Lets a program finish its work after a turn, which would otherwise compete with the next sample. */
const SETTLE_MS = 100
const POLL_INTERVAL_MS = 20
const REPLY = 'Done.'
const LIVE_TOOL_PATTERN = /^(goal_|rollout_|chat_write)|attachment/

const roundToTenth = (value) => Number(value.toFixed(1))
// The harness's median has two significant digits, too few for a difference of 5 ms.
const getExactMedian = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]

/** Starts an MCP server that only lists `tools`, and returns its URL. */
async function startToolServer(tools, registerCleanup) {
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end()
    const { id, method, params } = await json(request)
    if (id === undefined) return response.writeHead(202).end()
    const serverInfo = { name: 'bench', version: '1' }
    const result = {
      initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo },
      'tools/list': { tools },
    }[method]
    const outcome = result ? { result } : { error: { code: -32601, message: `Unknown method "${method}".` } }
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ jsonrpc: '2.0', id, ...outcome }))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  registerCleanup(() => server.close().closeAllConnections())
  return `http://127.0.0.1:${server.address().port}/mcp`
}

function spawnJsonProcess(agent, args) {
  const { stdin, stdout } = agent.run(args, { stdin: 'pipe', buffer: false })
  const { send, messages } = createJsonProcess(stdin, stdout)
  async function waitForMessage(isMatch) {
    for (;;) {
      const { done, value } = await messages.next()
      if (done) throw new Error(`The program with the arguments "${args.join(' ')}" exited.`)
      if (isMatch(value)) return value
    }
  }
  return { send, waitForMessage }
}

function openBareClaude(agent, mcpUrl) {
  const args = ['-p', '--verbose', '--input-format', 'stream-json', '--output-format', 'stream-json']
  if (mcpUrl) args.push('--mcp-config', JSON.stringify({ mcpServers: { backchannel: { type: 'http', url: mcpUrl } } }))
  const { send, waitForMessage } = spawnJsonProcess(agent, args)
  return {
    sendPrompt: (content) => send({ type: 'user', message: { role: 'user', content } }),
    waitForTurnEnd: () => waitForMessage(({ type }) => type === 'result'),
  }
}

async function openBareCodex(agent, mcpUrl) {
  const { send, waitForMessage } = spawnJsonProcess(agent, ['app-server'])
  async function sendRequest(method, params) {
    const id = randomUUID()
    send({ id, method, params })
    const { result, error } = await waitForMessage((message) => message.id === id)
    if (error) throw new Error(`${method} failed: ${error.message}`)
    return result
  }
  await sendRequest('initialize', { clientInfo: { name: 'bench', version: '1' } })
  send({ method: 'initialized' })
  const server = { url: mcpUrl, required: true, omit_tools_from: OMITTED_TOOL_SURFACES }
  const { thread } = await sendRequest('thread/start', mcpUrl ? { config: { 'mcp_servers.backchannel': server } } : {})
  return {
    sendPrompt: (text) =>
      send({
        id: randomUUID(),
        method: 'turn/start',
        params: { threadId: thread.id, input: [{ type: 'text', text }] },
      }),
    waitForTurnEnd: () => waitForMessage(({ method }) => method === 'turn/completed'),
  }
}

/** Returns `session` behind a bare HTTP server that commits each prompt as one row. */
async function addDurableRelay(session, registerCleanup) {
  const database = new Sqlite(join(createTempDirectory({}, registerCleanup), 'prompts.db'))
  database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE prompts (text)')
  const insertPrompt = database.prepare('INSERT INTO prompts VALUES (?)')
  const server = createServer(async (request, response) => {
    const { text } = await json(request)
    insertPrompt.run(text)
    session.sendPrompt(text)
    response.end('{}')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  registerCleanup(() => server.close().closeAllConnections())
  return { ...session, sendPrompt: (text) => postJson(server.address(), '/', { text }) }
}

async function openChat(service, agentName) {
  const { chatId } = await service.act('chat.create', { agent: agentName, project: 'bench' })
  return {
    sendPrompt: (text) => service.act('chat.send', { chatId, id: randomUUID(), text }),
    async waitForTurnEnd() {
      const signal = AbortSignal.timeout(TURN_TIMEOUT_MS)
      for (;;) {
        await sleep(POLL_INTERVAL_MS, undefined, { signal })
        const { chat } = await service.act('chat.view', { chatId })
        if (chat.status === 'idle' && chat.preview === REPLY) return
      }
    },
  }
}

const AGENTS = {
  claude: { startAgent: startScriptedClaude, openBareSession: openBareClaude },
  codex: {
    startAgent: (script, registerCleanup) => startScriptedCodex(script, '', registerCleanup),
    openBareSession: openBareCodex,
  },
}

async function timeAgent(agentName, maxSampleCount) {
  await using cleanups = new AsyncDisposableStack()
  const registerCleanup = (callback) => cleanups.defer(callback)
  const { startAgent, openBareSession } = AGENTS[agentName]
  const modelRequests = new EventEmitter()
  const agent = await startAgent((prompt) => {
    modelRequests.emit(prompt, performance.now())
    return { next: () => ({ done: true, value: REPLY }) }
  }, registerCleanup)
  const projects = { bench: createTempDirectory({}, registerCleanup) }
  const service = await startService(createDataDirectory({ projects }), agent.env)
  registerCleanup(service.stop)

  async function timeTurn({ sendPrompt, waitForTurnEnd }) {
    const prompt = `Message ${randomUUID()}`
    const modelRequest = once(modelRequests, prompt, { signal: AbortSignal.timeout(TURN_TIMEOUT_MS) })
    const sentAt = performance.now()
    const [[requestedAt]] = await Promise.all([modelRequest, sendPrompt(prompt)])
    await waitForTurnEnd()
    await sleep(SETTLE_MS)
    return requestedAt - sentAt
  }

  const tools = (await service.rpc('tools/list')).tools
    .filter(({ name }) => LIVE_TOOL_PATTERN.test(name))
    .map(({ name, description, inputSchema }) => ({ name, description, inputSchema }))
  const toolServerUrl = await startToolServer(tools, registerCleanup)
  const sessions = [
    await openBareSession(agent),
    await openBareSession(agent, toolServerUrl),
    await addDurableRelay(await openBareSession(agent, toolServerUrl), registerCleanup),
    await openChat(service, agentName),
  ]
  const timeEachSession = () => Array.fromAsync(sessions, timeTurn)
  for (let index = 0; index < WARMUP_COUNT; index++) await timeEachSession()
  const samples = []
  const deadline = performance.now() + MAX_SAMPLING_MS
  while (samples.length < maxSampleCount && performance.now() < deadline) samples.push(await timeEachSession())

  const [bareMs, floorMs, durableMs, serviceMs] = sessions.map((_, index) =>
    getExactMedian(samples.map((sample) => sample[index])),
  )
  return {
    'bare script': roundToTenth(bareMs),
    'bare script with tools': roundToTenth(floorMs),
    'the same behind HTTP and a synced row': roundToTenth(durableMs),
    'chat.send': roundToTenth(serviceMs),
    difference: roundToTenth(serviceMs - floorMs),
    'sample count': samples.length,
  }
}

export async function timeSessions(maxSampleCount = 60) {
  const rows = {}
  for (const agentName of Object.keys(AGENTS)) rows[agentName] = await timeAgent(agentName, maxSampleCount)
  return rows
}
