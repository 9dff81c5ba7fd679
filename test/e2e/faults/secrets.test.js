import { statSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import { expect, it } from 'vitest'
import { runBackchannel, startBuiltService } from '../../support/built.js'
import { createCommandAgent, createCommandChat } from '../../support/commands.js'
import { startReceiver } from '../../support/receiver.js'
import { createAuthHeader, readFilesRecursively, MCP_HEADERS, formatToolCall } from './support.js'
import { WIDGET_HOST } from '../../support/apps-client.js'

/** The command lines of a process and its children. */
async function listCommandLines(pid) {
  const { stdout } = await execa('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='])
  return stdout.split('\n').filter((line) => line.trim().split(/\s+/, 2).includes(`${pid}`))
}

it('keeps every secret out of the log, errors, alerts, process arguments and files, whatever fails', async () => {
  const agent = createCommandAgent()
  const receiver = await startReceiver()
  const unresponsiveReceiver = await startReceiver()
  unresponsiveReceiver.status = undefined
  const notifications = { urls: [receiver.url, unresponsiveReceiver.url, 'nonsense://hush-hush'] }
  const mcpServers = {
    broken: { command: process.execPath, args: ['-e', 'process.exit(1)'], env: { KEY: 'hush-hush' } },
  }
  const config = { ...agent.config, mcpServers, agentChat: { notifications } }
  const service = await startBuiltService(config, { PATH: process.env.PATH, BACKCHANNEL_DEBUG: '1' })
  const ownerEndpoint = service.owner()
  const agentEndpoint = service.agent()

  const client = await service.connectMcp(WIDGET_HOST)
  const { structuredContent, _meta } = await client.callTool({ name: 'chat_open', arguments: {} })
  const { chatId, handle } = structuredContent
  const { continuationToken } = await service.act('chat.handoff', { chatId })
  // This agent prints its chat-bound URL as it fails.
  const failingChat = await createCommandChat(service)
  const runningChat = await createCommandChat(service)
  await failingChat.steer('fail with')
  await runningChat.steer('nap')
  await expect.poll(() => agent.runs()).toHaveLength(2)
  const boundTokens = agent.runs().map(({ url }) => url.split('/').at(-1))
  const secrets = [
    ownerEndpoint.token,
    agentEndpoint.token,
    handle,
    _meta.widgetKey.split('.')[2],
    continuationToken,
    ...boundTokens,
    'hush-hush',
  ]
  await runningChat.queue('Not yet for anyone')

  const errors = []
  for (const secret of secrets) {
    for (const [{ origin, token }, path, body] of [
      [ownerEndpoint, `/api/chat.view?${secret}`, JSON.stringify({ chatId: [secret] })],
      [ownerEndpoint, `/files/a/${secret}`],
      [agentEndpoint, `/mcp/${secret}`, '{}'],
      [agentEndpoint, `/mcp/${secret}/more`, '{}'],
      [agentEndpoint, '/mcp', formatToolCall('widget_call', { key: secret, action: 'chat.view', input: {} })],
      [agentEndpoint, '/mcp', formatToolCall('automation_verify_pairing', { reference: secret })],
      [agentEndpoint, '/mcp', formatToolCall('chat_read', { handle: secret })],
      [agentEndpoint, '/hook', JSON.stringify(secret)],
    ]) {
      const headers = { ...MCP_HEADERS, ...createAuthHeader(token) }
      errors.push(await (await fetch(origin + path, { method: body ? 'POST' : 'GET', headers, body })).text())
    }
  }

  await expect.poll(() => [receiver.alerts.length, unresponsiveReceiver.requests].every(Boolean)).toBe(true)
  const { pid } = await service.act('service.status')
  const processes = await listCommandLines(pid)
  expect(processes.join('\n')).toMatch(/^(?=[^]*apprise)(?=[^]*command-agent)/)
  const readActions = [
    'settings.get',
    'service.status',
    'notifications.status',
    'bridge.status',
    'agent.list',
    'chat.list',
  ]
  const actionResults = await Promise.all([
    ...readActions.map((name) => service.act(name)),
    failingChat.act('chat.view'),
    failingChat.act('wake.history'),
  ])
  const status = await runBackchannel(service.home, 'status')
  const { stderr: log } = await service.stop()
  expect(log).toContain('"level":20')

  const files = readFilesRecursively(service.home)
  for (const secretFile of ['agent.json', 'owner-chat.json', 'config.json'])
    delete files[join(service.home, secretFile)]
  for (const secretFile of ['agent.json', 'owner-chat.json'])
    expect(statSync(join(service.home, secretFile)).mode & 0o77).toBe(0)
  const outputs = {
    log,
    errors,
    alerts: receiver.alerts,
    processes,
    actionResults,
    status: status.stdout + status.stderr,
    ...files,
  }
  const findOutputsContaining = (secret) =>
    Object.keys(outputs).filter((outputName) => JSON.stringify(outputs[outputName]).includes(secret))
  expect(secrets.map(findOutputsContaining)).toEqual(secrets.map(() => []))
  expect(findOutputsContaining('Not yet for anyone')).toEqual([expect.stringMatching(/\.(db|sqlite3?)$/)])
})
