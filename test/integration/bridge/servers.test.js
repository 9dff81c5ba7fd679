import { realpathSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import bridge from '../../../plugins/features/bridge/index.ts'
import { allocateToolName } from '../../../plugins/features/bridge/names.ts'
import { createTempDirectory, writeTestFile } from '../../support/directories.js'
import { startService } from '../../support/service.js'
import {
  getFindings,
  isAlive,
  waitForServerState,
  getServerStatus,
  rejectAsNotRunning,
  startBridge,
  buildUpstreamConfig,
} from './support.js'

const getProcessInfo = async (chat, server = 'up') => (await chat.call(`${server}__get_process_info`)).data
const listToolNames = async (service) => (await (await service.connectMcp()).listTools()).tools.map(({ name }) => name)
const UNRESPONSIVE_SERVER = { command: 'sleep', args: ['600'] }

it('restarts a crashed server, and shows its stderr to the owner but not to the agent', async () => {
  const { service, chat } = await startBridge(buildUpstreamConfig({ env: { KEY: 'swordfish' } }))
  const { pid } = await getProcessInfo(chat)
  const { error } = await chat.call('up__crash')
  expect(error).toEqual({ code: 'server_failed', message: expect.not.stringContaining('bad key') })
  expect((await getServerStatus(service)).instances).toEqual([
    {
      state: 'failed',
      problem: 'The server exited with code 3.\nbad key [hidden]',
      retryAt: service.clock.now() + 1000,
    },
  ])
  expect(JSON.stringify(service.logged)).toContain('bad key [hidden]')
  service.clock.advance(1000)
  await waitForServerState(service, 'running')
  expect((await getProcessInfo(chat)).pid).not.toBe(pid)

  await chat.call('up__crash')
  expect((await getServerStatus(service)).instances[0].retryAt).toBe(service.clock.now() + 2000)
  expect(await chat.call('up__write_invalid_stdout')).toEqual({ from: 'up', data: { written: true } })
})

it('times out a call without progress, and restarts the server only if it has hung', async () => {
  const { service, chat } = await startBridge(buildUpstreamConfig({ timeoutSeconds: 20 }), {
    mcpServers: { other: buildUpstreamConfig() },
  })
  const { pid } = await getProcessInfo(chat)
  const blockedCall = chat.call('up__block')
  await expect.poll(async () => (await chat.call('up__get_counters')).data.blockedCount).toBe(1)
  service.clock.advance(15_000)
  await chat.call('up__report_progress', { progress: 1 })
  service.clock.advance(15_000)
  expect((await chat.call('up__get_counters')).data.cancelledCount).toBe(0)
  service.clock.advance(5000)
  expect((await blockedCall).error.code).toBe('timeout')
  expect((await getProcessInfo(chat)).pid).toBe(pid)

  const { calls } = await chat.summary()
  const frozenCall = chat.call('up__freeze')
  await expect.poll(async () => (await chat.summary()).calls).toBe(calls + 1)
  await waitForServerState(service, 'running', 'other')
  expect((await chat.call('other__echo', { a: 1 })).data.args).toEqual({ a: 1 })
  service.clock.advance(20_000)
  expect((await frozenCall).error.code).toBe('timeout')
  service.clock.advance(10_000)
  expect((await getServerStatus(service)).instances[0].problem).toBe('The server did not respond within 10 seconds.')
  expect((await getProcessInfo(chat)).pid).not.toBe(pid)
  expect(isAlive(pid)).toBe(false)
})

it('masks the value of a reference in server output', async () => {
  const key = `\${file:${join(createTempDirectory({ key: 'swordfish\n' }), 'key')}}`
  const entry = { command: 'sh', args: ['-c', `echo "bad key ${key}" >&2; exit 1`] }
  const service = await startService({ config: { mcpServers: { up: entry } } })
  await waitForServerState(service, 'failed')
  expect((await getServerStatus(service)).instances[0].problem).toBe('The server exited with code 1.\nbad key [hidden]')
})

it('starts without waiting for servers, and reports the error of each', async () => {
  const mcpServers = {
    slow: UNRESPONSIVE_SERVER,
    missing: { command: 'no-such-program' },
    both: buildUpstreamConfig({ url: 'http://127.0.0.1:1/' }),
    off: { command: 'no-such-program', disabled: true },
  }
  const { service, chat } = await startBridge(buildUpstreamConfig(), { mcpServers })
  expect((await chat.call('up__echo')).from).toBe('up')
  await waitForServerState(service, 'failed', 'missing')
  const expectedErrors = [
    ['problem', expect.stringMatching(/^missing: The program "no-such-program" was not found/)],
    ['problem', 'both: The entry has both "command" and "url". Remove one.'],
  ]
  const summarizeFindings = async (context) =>
    (await getFindings(bridge, context)).map(({ state, text }) => [state, text])
  expect(await summarizeFindings(service)).toEqual([
    ['ok', 'up: 13 tools'],
    ['warning', 'slow is still starting'],
    ...expectedErrors,
  ])
  expect((await summarizeFindings({ ...service, act: rejectAsNotRunning })).slice(2)).toEqual(expectedErrors)
  service.clock.advance(120_000)
  expect((await getServerStatus(service, 'slow')).instances[0].problem).toBe(
    'The server did not start within 120 seconds.',
  )
})

it('lists the cached tools after a restart of the service, while the server is still starting', async () => {
  const cwd = createTempDirectory()
  const { command, args } = buildUpstreamConfig()
  const blockingArgs = ['-c', 'while [ -e block-start ]; do sleep 0.05; done; exec "$@"', 'sh', command, ...args]
  const { service, chat } = await startBridge({ command: 'sh', args: blockingArgs, cwd })
  const { pid } = await getProcessInfo(chat)
  writeTestFile(cwd, 'block-start', '')
  await service.restart()
  expect(isAlive(pid)).toBe(false)
  expect(await listToolNames(service)).toContain('up__get_process_info')
  const pendingCall = getProcessInfo(chat)
  await waitForServerState(service, 'starting')
  rmSync(join(cwd, 'block-start'))
  expect((await pendingCall).pid).not.toBe(pid)
})

it('rate-limits tool listing for a server that announces a change on every list request', async () => {
  const { service, chat } = await startBridge(buildUpstreamConfig({ env: { NOTIFY_ON_LIST: 'yes' } }))
  const getListCount = async () => (await chat.call('up__get_counters')).data.listCount
  await expect.poll(getListCount).toBe(6)
  expect(await getListCount()).toBe(6)
  service.clock.advance(1000)
  await expect.poll(getListCount).toBe(7)
})

it('applies config changes without restarting unchanged servers', async () => {
  const { service, chat } = await startBridge(buildUpstreamConfig(), {
    mcpServers: { old: buildUpstreamConfig(), kept: buildUpstreamConfig() },
  })
  for (const name of ['old', 'kept']) await waitForServerState(service, 'running', name)
  const [up, old, kept] = await Promise.all(['up', 'old', 'kept'].map((name) => getProcessInfo(chat, name)))
  service.configure({
    mcpServers: {
      up: buildUpstreamConfig({ args: ['new'], tools: ['get_process_info'] }),
      kept: buildUpstreamConfig(),
    },
  })
  await expect.poll(async () => (await getServerStatus(service)).tools).toEqual(['up__get_process_info'])
  expect((await getProcessInfo(chat)).argv).toEqual(['new'])
  expect([up, old, kept].map(({ pid }) => isAlive(pid))).toEqual([false, false, true])
  expect(await listToolNames(service)).not.toContain('old__get_process_info')

  await service.act('bridge.restart', { name: 'kept' })
  expect((await getProcessInfo(chat, 'kept')).pid).not.toBe(kept.pid)
  await expect(service.act('bridge.restart', { name: 'old' })).rejects.toThrow('There is no "old"')
  service.configure({ mcpServers: { up: { args: [] } } })
  await expect.poll(() => service.kernel.config.error).toContain('mcpServers.up.command: is required')
})

it('does not let a server shadow a built-in tool or a tool of an earlier server', async () => {
  const { service, chat } = await startBridge(buildUpstreamConfig({ prefix: '' }), {
    mcpServers: { 'b.2': buildUpstreamConfig({ prefix: '' }) },
  })
  await waitForServerState(service, 'running', 'b.2')
  await chat.call('add_tool', { name: 'private', _meta: { ui: { visibility: ['app'] } } })
  await chat.call('add_tool', { name: 'chat_read' })
  await expect.poll(() => listToolNames(service)).toContain('up__chat_read')
  expect(await listToolNames(service)).not.toContain('private')
  expect((await chat.call('chat_read')).status).toBe('ok')
  expect((await chat.call('up__chat_read')).data).toEqual({ name: 'chat_read' })
  expect([(await chat.call('echo')).from, (await chat.call('b_2__echo')).from]).toEqual(['up', 'b.2'])
})

it('allocates valid, unique names for arbitrary tools', async () => {
  const nameArbitrary = fc.oneof(
    fc.constantFrom('a', 'a_', '_a', 'a.', '', 'x'.repeat(70)),
    fc.string({ unit: 'grapheme' }),
  )
  const namePartsArbitrary = fc.record({
    server: nameArbitrary,
    tool: nameArbitrary,
    prefix: fc.constantFrom(undefined, '', 'a__'),
  })
  await fc.assert(
    fc.property(fc.array(namePartsArbitrary), (namePartsList) => {
      const allocatedNames = new Set()
      for (const nameParts of namePartsList)
        allocatedNames.add(allocateToolName(nameParts, (name) => allocatedNames.has(name)))
      expect([...allocatedNames].filter((name) => /^[\w-]{1,64}$/.test(name))).toHaveLength(namePartsList.length)
    }),
  )
})

it('runs a server once for each project, and stops one that is idle', async () => {
  const projects = { api: createTempDirectory(), web: createTempDirectory() }
  const { service, chat } = await startBridge(buildUpstreamConfig({ args: ['--root=${project}'], cwd: '${project}' }), {
    projects,
  })
  const { error } = await chat.call('up__get_process_info')
  expect(error).toEqual({ code: 'no_project', message: expect.stringMatching(/chat_open.*: api, web\.$/) })
  expect((await service.conversation({})('up__get_process_info')).error.code).toBe('no_conversation')

  const secondChat = await service.openChat()
  const thirdChat = await service.openChat()
  for (const target of [chat, secondChat]) await target.call('chat_open', { project: 'web' })
  await thirdChat.call('chat_open', { project: 'api' })
  const [web, secondWeb, api] = await Promise.all([chat, secondChat, thirdChat].map((target) => getProcessInfo(target)))
  expect(web).toMatchObject({ pid: secondWeb.pid, cwd: realpathSync(projects.web), argv: [`--root=${projects.web}`] })
  expect(api.argv).toEqual([`--root=${projects.api}`])

  service.clock.advance(20 * 60_000)
  await getProcessInfo(thirdChat)
  service.clock.advance(10 * 60_000)
  expect((await getServerStatus(service)).instances).toEqual([{ project: 'api', state: 'running' }])
  await expect.poll(() => isAlive(web.pid)).toBe(false)
  expect((await getProcessInfo(chat)).argv).toEqual(web.argv)
})

it('lists the tools of a per-project server before any project exists', async () => {
  const { chat } = await startBridge(buildUpstreamConfig({ args: ['${project}'] }))
  expect((await chat.call('up__get_process_info')).error.message).toContain('Settings → Projects')
})

it('serves tools with chat disabled', async () => {
  const service = await startService({
    config: { agentChat: { enabled: false }, mcpServers: { up: buildUpstreamConfig() } },
  })
  await expect.poll(() => listToolNames(service)).toContain('up__echo')
  expect((await service.conversation()('up__echo', { a: 1 })).data.args).toEqual({ a: 1 })
})
