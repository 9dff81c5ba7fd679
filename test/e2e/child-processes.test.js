import { once } from 'node:events'
import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs'
import { createServer, request } from 'node:http'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { execa, execaNode } from 'execa'
import { describe, expect, it, onTestFinished } from 'vitest'
import { packageRoot } from '../../plugins/lib/package.ts'
import { stopCompanionAfterTest } from './companion/built-service.js'
import { createAutomationConfig } from './companion/config.js'
import { getProcessStartTime } from '../../plugins/lib/process-table.ts'
import { createShellAgent, runAgent } from '../integration/driver-command/support.js'
import { PHONE, useBrowser } from '../support/browser.js'
import { startBuiltService } from '../support/built.js'
import { startScriptedClaude } from '../support/claude.js'
import { startScriptedCodex } from '../support/codex.js'
import { markUpgradePending } from '../support/legacy-workspace.js'

const openApp = useBrowser()
const MAIN = join(packageRoot, 'dist/service/main.js')

async function listenOnLoopback(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return `http://127.0.0.1:${server.address().port}`
}

/** A proxy that forwards nothing, and the variables of a corporate network that uses it. */
async function startProxy() {
  const targets = []
  const server = createServer((request, response) => {
    targets.push(request.url)
    response.writeHead(502).end()
  })
  server.on('connect', (request, socket) => {
    targets.push(request.url)
    socket.destroy()
  })
  const origin = await listenOnLoopback(server)
  const env = { NODE_USE_ENV_PROXY: '1', NO_PROXY: 'intranet.example', no_proxy: 'wiki.example' }
  for (const name of ['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY']) {
    env[name] = origin
    env[name.toLowerCase()] = origin
  }
  return { env, targets }
}

describe.each([
  ['codex', startScriptedCodex],
  ['claude', startScriptedClaude],
])('the real %s', (name, createAgent) => {
  it('bypasses a proxy to reach the service', async () => {
    const proxy = await startProxy()
    const agent = await createAgent(async function* () {
      yield ['chat_write', { message: 'Direct.', seen: 1 }]
    })
    const service = await startBuiltService({}, { ...agent.env, ...proxy.env })
    expect((await runAgent(service, name)).reply.text).toBe('Direct.')
    expect(proxy.targets.filter((target) => /127\.0\.0\.1|localhost/.test(target))).toEqual([])
  })

  it('gets the request again, once, after a run that failed on an expired login', async () => {
    const agent = await createAgent(async function* () {
      yield ['chat_write', { message: 'Signed in.' }]
      return 'Signed in.'
    })
    const modelOrigin = agent.env.HTTP_PROXY
    let isSignedIn = false
    const gatewayOrigin = await listenOnLoopback(
      createServer((incoming, response) => {
        if (!isSignedIn) return response.writeHead(401).end('{"error":{"type":"authentication_error"}}')
        const { url, method, headers } = incoming
        const forwardResponse = (upstream) => upstream.pipe(response.writeHead(upstream.statusCode, upstream.headers))
        incoming.pipe(request(modelOrigin + url, { method, headers }, forwardResponse))
      }),
    )
    const codexConfigPath = join(agent.home, '.codex/config.toml')
    if (name === 'codex') {
      const settings = readFileSync(codexConfigPath, 'utf8')
      writeFileSync(
        codexConfigPath,
        settings.replace(`${modelOrigin}/v1"`, `${gatewayOrigin}/v1"\nstream_max_retries = 0`),
      )
    }
    const service = await startBuiltService(
      {},
      { ...agent.env, ANTHROPIC_BASE_URL: gatewayOrigin, CLAUDE_CODE_MAX_RETRIES: '0' },
    )
    const chat = service.chatWith((await service.act('chat.create', { agent: name })).chatId)
    await chat.steer('Rename the zebra')
    await expect.poll(async () => (await chat.act('wake.status')).phase).toBe('attention')
    isSignedIn = true
    await chat.act('wake.retry')
    await expect.poll(async () => (await chat.messages()).at(-1).text).toBe('Signed in.')
    expect(JSON.stringify(agent.requests[0]).match(/Rename the zebra/g)).toHaveLength(1)
  })

  it('has an answer with U+2028 shown, and resumes its conversation in a moved workspace', async () => {
    const answer = 'One\u2028two\u2029three'
    const agent = await createAgent(async function* (_, { turn }) {
      if (turn === 1) return answer
      yield ['chat_write', { message: 'Resumed.' }]
      return 'Resumed.'
    })
    const service = await startBuiltService({}, agent.env)
    const { chatId } = await service.act('chat.create', { agent: name })
    const chat = service.chatWith(chatId)
    // A chat runs in the directory of version 0.1.0 for as long as that has not been moved.
    mkdirSync(join(service.home, 'chats', chatId, 'workspace'), { recursive: true })
    await chat.steer('First')
    await expect.poll(async () => (await chat.messages()).at(-1).text).toBe(answer)
    await service.stop()
    markUpgradePending(service.home)
    await service.start()
    expect(realpathSync(join(service.home, 'chats', chatId, 'workspace'))).toContain('-workspaces')
    await chat.steer('Second')
    await expect.poll(async () => (await chat.messages()).at(-1).text).toBe('Resumed.')
    expect(JSON.stringify(agent.requests.at(-1))).toContain('First')
  })
})

it('sends nothing of a command, a hook or a bridged server on loopback to the proxy', async () => {
  const proxy = await startProxy()
  const authorizations = []
  const origin = await listenOnLoopback(
    createServer((request, response) => {
      authorizations.push(request.headers.authorization)
      response.writeHead(401).end()
    }),
  )
  const env = { PATH: process.env.PATH, ...proxy.env }
  const service = await startBuiltService(
    { mcpServers: { local: { url: origin, headers: { authorization: 'key' } } } },
    env,
  )
  await expect.poll(() => authorizations).toContain('key')

  const runCommand = (args, input) =>
    execaNode(MAIN, args, {
      env: { ...env, BACKCHANNEL_HOME: service.home },
      extendEnv: false,
      ipc: false,
      nodeOptions: [],
      input,
    })
  const { chatId } = await service.conversation({ threadId: 's' })('chat_open')
  await runCommand(['send', '--mode', 'steer', '--chat', chatId, 'Hello'])
  const event = JSON.stringify({ hook_event_name: 'PostToolUse', session_id: 's', tool_name: 'Bash' })
  expect((await runCommand(['hook'], event)).stdout).toContain('chat_read')
  expect(proxy.targets).toEqual([])
})

it("withholds the config's variables from the browser companion", async () => {
  const siteOrigin = await listenOnLoopback(createServer((_, response) => response.end()))
  const mcpServers = { unused: { command: '${env:SERVER_KEY}', disabled: true } }
  const env = { ...process.env, SERVER_KEY: 'secret-1', CONTROL_PLANE_API_KEY: 'secret-2', UNRELATED: 'kept' }
  const service = await startBuiltService(
    { mcpServers, agentChat: { automation: createAutomationConfig(siteOrigin) } },
    env,
  )
  stopCompanionAfterTest(service.home)
  await service.act('browser.install')
  await expect.poll(async () => (await service.act('browser.status')).pid).toBeDefined()
  const { stdout } = await execa('ps', ['eww', `${(await service.act('browser.status')).pid}`])
  expect(stdout.match(/UNRELATED=\w+|secret-\d/g)).toEqual(['UNRELATED=kept'])
})

it('forwards the error text of a hook event only for StopFailure, and truncates it', async () => {
  const bodies = []
  const origin = await listenOnLoopback(
    createServer(async (incoming, response) => {
      bodies.push(await json(incoming))
      response.end('{}')
    }),
  )
  for (const hook_event_name of ['StopFailure', 'PostToolUseFailure']) {
    const input = JSON.stringify({ hook_event_name, error: 'rate_limit', last_assistant_message: 'x'.repeat(999) })
    await execaNode(MAIN, ['hook'], { env: { BACKCHANNEL_MCP_URL: `${origin}/mcp/token` }, ipc: false, input })
  }
  expect(bodies).toEqual([
    { hook_event_name: 'StopFailure', error: 'rate_limit', last_assistant_message: 'x'.repeat(300) },
    { hook_event_name: 'PostToolUseFailure' },
  ])
})

const commandAgents = {
  forker: createShellAgent('setsid sleep 60 >/dev/null 2>&1 & echo $!'),
  worker: createShellAgent('echo $$ > pid; exec sleep 60'),
}

async function startWorker(service) {
  const { chatId } = await service.act('chat.create', { agent: 'worker' })
  const chat = service.chatWith(chatId)
  await chat.steer('Go')
  await expect.poll(async () => (await chat.act('workspace.get')).directory).toBeDefined()
  const { directory } = await chat.act('workspace.get')
  const readPid = () => Number(readFileSync(join(directory, 'pid'), 'utf8'))
  await expect.poll(readPid).toBeGreaterThan(0)
  return { chat, directory, pid: readPid() }
}

it('terminates a running agent and the detached child of a finished one at SIGHUP', async () => {
  const service = await startBuiltService({ commandAgents })
  const pids = [Number((await runAgent(service, 'forker')).reply.text), (await startWorker(service)).pid]
  expect(pids.filter((pid) => getProcessStartTime(pid))).toEqual(pids)
  expect((await service.stop('SIGHUP')).exitCode).toBe(0)
  expect(pids.filter((pid) => getProcessStartTime(pid))).toEqual([])
})

it('terminates the detached child of a finished run at startup after a SIGKILL', async () => {
  const service = await startBuiltService({ commandAgents })
  const pid = Number((await runAgent(service, 'forker')).reply.text)
  await service.stop('SIGKILL')
  expect(getProcessStartTime(pid)).toBeDefined()
  await service.start()
  await expect.poll(() => getProcessStartTime(pid)).toBeUndefined()
})

it('explains in the delete dialog what happens to the agent and its workspace', async () => {
  const service = await startBuiltService({ commandAgents })
  for (const deleteWorkspace of [false, true]) {
    const { chat, directory, pid } = await startWorker(service)
    const { page, button, choose, expectVisibleText } = await openApp(chat.url(), deleteWorkspace ? PHONE : undefined)
    await choose('Delete')
    await expectVisibleText('Its agent is running and will be stopped')
    await page.getByLabel('Also delete the workspace').setChecked(deleteWorkspace)
    await expectVisibleText(`${directory}, ${deleteWorkspace ? 'will be deleted' : 'is kept'}`)
    await button('Delete permanently').click()
    await expect.poll(() => getProcessStartTime(pid)).toBeUndefined()
    await expect.poll(() => existsSync(join(directory, 'pid'))).toBe(!deleteWorkspace)
  }
})
