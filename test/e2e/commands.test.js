import { once } from 'node:events'
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { describe, expect, it, onTestFinished } from 'vitest'
import { runBackchannel, startBuiltService } from '../support/built.js'
import { createServiceClients, getTexts } from '../support/clients.js'
import { withFreePorts, createTempDirectory, writeTestFile } from '../support/directories.js'

async function startUnrelatedServer() {
  const server = createServer((_, response) => response.writeHead(404).end())
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  return server.address().port
}

describe('serve', () => {
  it('prints the private URL to a terminal', async () => {
    const NODE_OPTIONS = '--import=data:text/javascript,process.stdout.isTTY=true'
    const { printed, owner } = await startBuiltService({}, { NODE_OPTIONS, HOME: createTempDirectory() })
    expect(printed()).toContain(`${owner().origin}/#${owner().token}`)
    expect(printed()).not.toContain('#pair=')
  })

  it('prints a pairing link and how to connect to a pipe, but neither token', async () => {
    const { printed, owner, agent } = await startBuiltService()
    expect(printed()).toContain(`${owner().origin}/#pair=`)
    expect(printed()).not.toContain(owner().token)
    expect(printed()).toContain(`${agent().origin}/mcp`)
    expect(printed()).not.toContain(agent().token)
  })

  it('creates a data directory that only its owner can read', async () => {
    const directory = createTempDirectory({ 'elsewhere.json': withFreePorts() })
    const home = join(directory, 'new', 'home')
    const child = runBackchannel(home, 'serve', '--config', join(directory, 'elsewhere.json'))
    await expect.poll(() => child.printed).toContain('/mcp')
    const getMode = (name) => statSync(join(home, name)).mode & 0o777
    expect(getMode('.')).toBe(0o700)
    expect(readdirSync(home)).toEqual(expect.arrayContaining(['agent.json', 'backchannel.db', 'backchannel.db-wal']))
    expect(readdirSync(home).filter((name) => getMode(name) & 0o077)).toEqual([])
  })

  it('ends waits cleanly on SIGTERM, and keeps tokens and messages', async () => {
    const service = await startBuiltService()
    const endpoints = [service.owner(), service.agent()]
    const chat = await service.openChat('On it.')
    await chat.queue('later')
    const { result } = await chat.listen('chat_await')
    expect(await service.stop()).toMatchObject({ exitCode: 0, stderr: '' })
    expect(await result).toMatchObject({ status: 'cancelled', messages: [] })
    await service.start()
    expect([service.owner(), service.agent()]).toEqual(endpoints)
    expect(await chat.queued()).toEqual(['later'])
  })

  it('keeps every confirmed message through SIGKILL under load', async () => {
    const service = await startBuiltService()
    const chat = await service.openChat('On it.')
    const confirmedIds = []
    const senders = Array.from({ length: 8 }, async (_, sender) => {
      for (let index = 0; index < 100; index++) confirmedIds.push((await chat.steer('text', `${sender}-${index}`)).id)
    })
    const senderResults = Promise.allSettled(senders)
    await expect.poll(() => confirmedIds.length, { interval: 1 }).toBeGreaterThan(50)
    await service.stop('SIGKILL')
    await senderResults
    await service.start()
    for (const id of confirmedIds.slice(-8)) await chat.steer('text', id)
    const ids = (await chat.messages()).map(({ id }) => id)
    expect(ids).toEqual(expect.arrayContaining(confirmedIds))
    expect(new Set(ids).size).toBe(ids.length)
  })

  it('refuses a second service on the same data directory, without affecting the first', async () => {
    const service = await startBuiltService()
    const originalEndpoint = service.owner()
    const secondResult = await runBackchannel(service.home, 'serve')
    expect(secondResult.exitCode).toBe(1)
    expect(secondResult.stderr).toContain(`already running on ${service.home}`)
    expect(service.owner()).toEqual(originalEndpoint)
    expect(await service.act('chat.list')).toMatchObject({ chats: [] })
  })

  it.each([
    ['port', (port) => ({ port })],
    ['agentChat.port', (port) => ({ agentChat: { port } })],
  ])('names the key when %s is in use', async (key, createConfig) => {
    const port = await startUnrelatedServer()
    const result = await runBackchannel(
      createTempDirectory({ 'config.json': withFreePorts(createConfig(port)) }),
      'serve',
    )
    expect(result.exitCode).toBe(1)
    expect(result.stderr).toContain(`Port ${port} is already in use. Set "${key}"`)
  })

  it('names the file and line of an invalid config, and modifies no file', async () => {
    const text = '{\n  // mine\n  "port": null\n  "agentChat": {}\n}'
    const home = createTempDirectory({ 'config.json': text })
    const result = await runBackchannel(home, 'serve')
    expect(result).toMatchObject({
      exitCode: 1,
      stderr: `${join(home, 'config.json')}:4: not valid JSON: comma expected`,
    })
    expect(readFileSync(join(home, 'config.json'), 'utf8')).toBe(text)
    expect(readdirSync(home)).toEqual(['config.json'])
  })

  it.each([
    ['a config file that does not exist', {}, ['--config', 'absent.json'], 'absent.json: no such file'],
    ['a disabled chat plugin', { 'config.json': { plugins: { chat: false } } }, [], '"chat" is off'],
    [
      'a file that is not a database',
      { 'backchannel.db': 'x'.repeat(5000) },
      [],
      'backchannel.db: file is not a database',
    ],
    [
      'a damaged token file',
      { 'config.json': withFreePorts(), 'agent.json': '{"tok' },
      [],
      'agent.json does not contain a valid token',
    ],
  ])('refuses %s', async (_, files, args, message) => {
    const result = await runBackchannel(createTempDirectory(files), 'serve', ...args)
    expect(result.exitCode).toBe(1)
    expect(result.stderr).toContain(message)
  })

  it('serves only the tools of other plugins when agentChat.enabled is false', async () => {
    const home = createTempDirectory({
      'config.json': { port: null, agentChat: { enabled: false }, plugins: { dice: './dice.mjs' } },
      'dice.mjs': `export default { name: 'dice', setup: (ctx) => void ctx.add({ id: 'mcp.tools@1', key: 'name' },
        { name: 'roll', description: 'Rolls.', input: {}, annotations: {}, run: () => ({ eyes: 4 }) }) }`,
    })
    const child = runBackchannel(home, 'serve')
    await expect.poll(() => child.printed).toContain('/mcp')
    const client = await createServiceClients(home).connectMcp()
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['roll'])
    expect((await client.callTool({ name: 'roll' })).structuredContent).toEqual({ eyes: 4 })
    expect(client.getInstructions()).toBeUndefined()
    expect(existsSync(join(home, 'owner-chat.json'))).toBe(false)
    expect((await runBackchannel(home, 'chat')).stderr).toContain('agentChat.enabled is false')
    expect((await runBackchannel(home, 'status')).stdout).toMatch(/Owner app +off/)
  })
})

describe('chat and status', () => {
  it('report a running service, even after its config file becomes invalid', async () => {
    const service = await startBuiltService()
    const chat = await service.openChat('Plan \u001b[31mready')
    await chat.queue('next')
    writeTestFile(service.home, 'config.json', '{ "prot": 1 }')
    await expect.poll(async () => (await service.act('service.status')).configProblem).toBeDefined()

    expect((await runBackchannel(service.home, 'chat')).stdout).toBe(
      `${service.owner().origin}/#${service.owner().token}`,
    )
    const { stdout } = await runBackchannel(service.home, 'status')
    expect(stdout).toMatch(/Working +Plan +\[31mready \(1 queued, unread\)/)
    expect(stdout).toContain('prot: unknown key; did you mean "port"?')
    const json = (await runBackchannel(service.home, 'status', '--json')).stdout
    expect(JSON.parse(json)).toMatchObject({ running: true, chats: [{ id: chat.chatId }] })
    expect(stdout + json).not.toContain(service.owner().token)
  })

  it.each(['chat', 'status'])('%s does not mistake a stale endpoint file for a running service', async (command) => {
    const endpoint = { port: await startUnrelatedServer(), token: 'x'.repeat(43) }
    const result = await runBackchannel(
      createTempDirectory({ 'owner-chat.json': endpoint, 'agent.json': endpoint }),
      command,
    )
    expect(result).toMatchObject({ exitCode: 1, stdout: '' })
    expect(result.stderr).toContain('Start it with `backchannel serve`')
  })
})

describe('demo', () => {
  it('starts the service, joins it over MCP and answers', async () => {
    const home = createTempDirectory({ 'config.json': withFreePorts() })
    const child = runBackchannel(home, 'demo')
    await expect.poll(() => child.printed).toContain('/chats/')
    const chat = createServiceClients(home).chatWith(/chats\/(\w+)#/.exec(child.printed)[1])
    expect(await chat.summary()).toMatchObject({ title: 'Demo', agent: 'Demo agent', activity: 'waiting' })
    await chat.queue('Just say hello')
    await expect.poll(async () => getTexts(await chat.act('chat.messages')).at(-1)).toContain('> Just say hello')
    // Each change must reach the demo agent in a separate wait.
    const waitUntilListening = () => expect.poll(chat.summary).toMatchObject({ activity: 'idle', listening: true })
    await waitUntilListening()
    await chat.queue('long task')
    const listApprovals = async () => (await chat.act('approval.list')).approvals
    await expect.poll(listApprovals).toMatchObject([{ command: 'npm test' }])
    await createServiceClients(home).act('approval.respond', { id: (await listApprovals())[0].id, decision: 'allow' })
    await expect.poll(async () => (await chat.texts()).at(-1)).toContain('The tests pass.')
    const { items } = await chat.act('timeline.list')
    expect(items.map(({ kind, status }) => `${kind} ${status}`)).toEqual(
      ['text', 'plan', 'command', 'file_change', 'text', 'command'].map((kind) => `${kind} completed`),
    )
    await waitUntilListening()
    await chat.act('goal.set', { markdown: 'Ship it' })
    await waitUntilListening()
    await chat.act('goal.run')
    await expect.poll(() => chat.act('goal.get')).toMatchObject({ status: 'completed', turns: 1 })
    child.kill('SIGINT')
    expect(await child).toMatchObject({ exitCode: 0, stderr: '' })
  })
})
