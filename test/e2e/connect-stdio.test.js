import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { Client as Version1Client } from '@modelcontextprotocol/sdk/client/index.js'
import Sqlite from 'better-sqlite3'
import { describe, expect, it, onTestFinished } from 'vitest'
import { Conversations } from '../../plugins/contracts/index.ts'
import { lockDataDirectory } from '../../plugins/platform/storage/files.ts'
import { createSubdirectory, MAIN, createOwnerShell } from '../support/owner-shell.js'
import { getTexts } from '../support/clients.js'
import { createTempDirectory } from '../support/directories.js'
import { startService } from '../support/service.js'

const CLIENT_INFO = { name: 'cursor-vscode', version: '1' }
const buildSessionEnv = (id) => ({ CLAUDE_CODE_SESSION_ID: id })

/** Returns a function that calls tools through a new `backchannel mcp`. */
async function connectStdio(owner, { env, cwd = owner.env.HOME, client = new Client(CLIENT_INFO) } = {}) {
  const options = { command: process.execPath, args: [MAIN, 'mcp'], env: { ...owner.env, ...env }, cwd }
  await client.connect(new StdioClientTransport(options))
  onTestFinished(() => client.close())
  const call = async (name, args = {}, options) =>
    (await client.callTool({ name, arguments: args }, options)).structuredContent
  return Object.assign(call, { client })
}

async function openChat(owner, options) {
  const call = await connectStdio(owner, { env: buildSessionEnv(crypto.randomUUID()), ...options })
  return owner.chatWith((await call('chat_write', { message: 'On it.' })).chatId, call)
}

it('starts one service for several clients of any protocol version, which outlives them', async () => {
  const owner = createOwnerShell()
  const modernClient = new Client(CLIENT_INFO, { versionNegotiation: { mode: { pin: '2026-07-28' } } })
  const clients = [new Version1Client(CLIENT_INFO), new Client(CLIENT_INFO), modernClient]
  const calls = await Promise.all(clients.map((client) => connectStdio(owner, { client })))
  const message = 'Ünïcode \u2028 𝒳 '.repeat(20_000).trim()
  for (const call of calls) {
    expect(call.client.getInstructions()).toContain('Backchannel is your line')
    const { chatId, handle } = await call('chat_write', { message })
    expect((await call('chat_read', { handle })).chatId).toBe(chatId)
    expect((await owner.chatWith(chatId).messages())[0].text).toBe(message)
    await expect(call('nö such tool')).rejects.toThrow('There is no tool "nö such tool"')
    await call.client.close()
  }
  expect((await owner.chats()).map(({ agent }) => agent)).toEqual(Array(3).fill('cursor-vscode'))
  const { connections } = await owner.act('connection.list')
  expect(connections.filter(({ lastCalledAt }) => lastCalledAt).map(({ title }) => title)).toEqual(['Cursor'])
  expect(readFileSync(join(owner.home, 'service.log'), 'utf8')).not.toContain(owner.owner().token)
})

it('survives a token rotation, and a crash during a wait', async () => {
  const owner = createOwnerShell()
  const chat = await openChat(owner)
  await owner.act('agent.rotateToken')
  const { result } = await chat.listen('chat_await')
  await owner.stopService()
  await expect(result).rejects.toThrow('safe to retry')
  expect((await chat.call('chat_read')).chatId).toBe(chat.chatId)
  await chat.steer('still there?')
  expect(getTexts(await chat.call('chat_await'))).toEqual(['still there?'])
})

it('aborts a wait, consuming no message, when its client cancels or disconnects', async () => {
  const chat = await openChat(createOwnerShell())
  const controller = new AbortController()
  for (const abortWait of [async () => controller.abort(), () => chat.call.client.close()]) {
    await chat.listen('chat_await', {}, controller.signal.aborted ? {} : { signal: controller.signal })
    await abortWait()
    await expect.poll(async () => (await chat.summary()).listening).toBe(false)
  }
  await chat.steer('anyone?')
  expect(await chat.receipts()).toEqual(['saved'])
})

it('follows Claude Code into another conversation', async () => {
  const owner = createOwnerShell()
  const { chatId, call } = await openChat(owner, { env: buildSessionEnv('first') })
  const switchSession = (sessionId) => owner.write(`.claude/sessions/${process.pid}.json`, { sessionId })
  switchSession('second')
  expect((await call('chat_open')).chatId).not.toBe(chatId)
  switchSession('first')
  expect((await call('chat_open')).chatId).toBe(chatId)
})

it('stays in the chat of BACKCHANNEL_MCP_URL, and starts no service', async () => {
  const service = await startService()
  const { chatId } = await service.act('chat.create')
  const url = `${service.agent().origin}/mcp/${(await service.kernel.use(Conversations)).issueBoundToken(chatId)}`
  const owner = createOwnerShell()
  const chat = await openChat(owner, {
    env: { ...buildSessionEnv('s'), BACKCHANNEL_MCP_URL: url },
    cwd: createTempDirectory(),
  })
  expect(chat.chatId).toBe(chatId)
  expect(await owner.isRunning()).toBe(false)
})

it('responds to every line of a pipe, including invalid ones', async () => {
  const input =
    '\uFEFF{"jsonrpc":"2.0","id":"a","method":"ping"}\r\n\nnot json\nnull\n{"jsonrpc":"2.0","id":7,"method":"nope"}'
  const { stdout, exitCode } = await createOwnerShell().run(['mcp'], { input, lines: true })
  const responses = stdout.map((line) => JSON.parse(line)).map(({ id, error }) => `${id} ${error?.code ?? 'ok'}`)
  expect([exitCode, ...responses.sort()]).toEqual([0, '7 -32601', 'a ok', 'null -32600', 'null -32700'])
})

it('reports a BACKCHANNEL_MCP_URL that is not a URL', async () => {
  await expect(connectStdio(createOwnerShell(), { env: { BACKCHANNEL_MCP_URL: 'nonsense' } })).rejects.toThrow(
    'not an http://',
  )
})

it('reports why the service did not start', async () => {
  const { port } = (await startService()).agent()
  await expect(connectStdio(createOwnerShell(undefined, { port }))).rejects.toThrow(`Port ${port} is already in use`)
})

it('waits for a process that holds the lock of the data directory, and then starts the service', async () => {
  const owner = createOwnerShell()
  const unlock = lockDataDirectory(Sqlite, owner.home)
  const pendingChat = openChat(owner)
  const countAttempts = () => readFileSync(join(owner.home, 'service.log'), 'utf8').split('already running').length - 1
  await expect.poll(countAttempts).toBe(2)
  unlock()
  expect(await (await pendingChat).texts()).toEqual(['On it.'])
})

it('sends nothing to a proxy', async () => {
  let connectionCount = 0
  const proxy = createServer((socket) => {
    connectionCount++
    socket.destroy()
  })
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void proxy.close())
  const owner = createOwnerShell()
  const HTTP_PROXY = `http://127.0.0.1:${proxy.address().port}`
  const env = { HTTP_PROXY, NO_PROXY: 'intranet.example', NODE_USE_ENV_PROXY: '1' }
  const call = await connectStdio(owner, { env, cwd: createSubdirectory(owner.env.HOME, 'shop') })
  expect((await call('chat_open')).project.name).toBe('shop')
  expect(connectionCount).toBe(0)
})

describe("the client's working directory", () => {
  const getProjectName = async (owner, cwd) => (await (await openChat(owner, { cwd })).summary()).project

  it('is its project, named on the first call', async () => {
    const owner = createOwnerShell()
    const createDirectory = (path) => createSubdirectory(owner.env.HOME, path)
    await connectStdio(owner, { cwd: createDirectory('never-called') })
    createDirectory('a/shop/vendor/lib/.git')
    const projects = []
    for (const path of ['a/shop', 'a/shop/src', 'b/shop', 'a/shop/vendor/lib', '.', '..', '.backchannel']) {
      projects.push(await getProjectName(owner, createDirectory(path)))
    }
    expect(projects).toEqual(['shop', 'shop', 'shop 2', 'lib', undefined, undefined, undefined])
    expect((await owner.act('project.list')).projects).toHaveLength(3)

    const call = await connectStdio(owner, { cwd: createDirectory('a/shop') })
    expect((await call('chat_open', { project: 'lib' })).error.code).toBe('unknown_project')
    await owner.act('project.share', { name: 'lib', shared: true })
    expect((await call('chat_open', { project: 'lib' })).project.name).toBe('lib')

    await owner.run(['token', 'rotate'])
    expect((await call('chat_open')).project.name).toBe('shop')
  })

  it('is not added if that would expose keys or tokens to agents', async () => {
    const parentDirectory = createTempDirectory()
    const owner = createOwnerShell({
      HOME: createTempDirectory(),
      BACKCHANNEL_HOME: createSubdirectory(parentDirectory, 'state'),
    })
    const createDirectory = (path) => createSubdirectory(owner.env.HOME, path)
    for (const path of ['.claude/.git', '.codex/worktrees/1/shop/.git']) createDirectory(path)
    const projects = []
    for (const cwd of [
      parentDirectory,
      ...['.ssh', '.claude', '.config/gh', '.codex/worktrees/1/shop'].map(createDirectory),
    ]) {
      projects.push(await getProjectName(owner, cwd))
    }
    expect(projects).toEqual([undefined, undefined, undefined, undefined, 'shop'])
  })

  it('is added according to the active settings, even while the config file is invalid', async () => {
    const owner = createOwnerShell()
    await connectStdio(owner)
    owner.write('.backchannel/config.json', '{')
    expect(await getProjectName(owner, createSubdirectory(owner.env.HOME, 'shop'))).toBe('shop')
  })

  it('is only matched with known projects, if addProjects is false or the agent token names it', async () => {
    const knownDirectory = createTempDirectory()
    const unknownDirectory = createTempDirectory()
    const owner = createOwnerShell(undefined, {
      projects: { known: knownDirectory },
      connections: { addProjects: false },
    })
    expect([await getProjectName(owner, knownDirectory), await getProjectName(owner, unknownDirectory)]).toEqual([
      'known',
      undefined,
    ])

    const service = await startService()
    await service.conversation({ threadId: 't', 'backchannel/folder': unknownDirectory })('chat_open')
    expect((await service.act('project.list')).projects).toEqual([])
  })
})
