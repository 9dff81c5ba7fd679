import { mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { parse } from 'jsonc-parser'
import { expect, it, vi } from 'vitest'
import { packageRoot } from '../../plugins/lib/package.ts'
import { isAlive, waitForServerState, buildUpstreamConfig } from '../integration/bridge/support.js'
import {
  KEY,
  MOCK_CLIENT_PATH,
  getMockTunnelClient,
  TUNNEL_ID,
  createTunnelConfig,
} from '../integration/tunnel/support.js'
import { useBrowser } from '../support/browser.js'
import { startBuiltService } from '../support/built.js'
import { withFreePorts, createTempDirectory, writeTestFile } from '../support/directories.js'

const openPage = useBrowser()
const waitForTunnel = (service) => expect.poll(() => service.act('tunnel.status')).toMatchObject({ state: 'ready' })
const PIXEL_PNG_BASE64 =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='

/**
 * Stubs a home directory with a project, the mock tunnel-client on PATH, and the filesystem server installed for
 * offline npx.
 */
function stubHomeDirectory() {
  const homeDirectory = createTempDirectory({ 'package.json': {}, '.npmrc': 'offline=true\nupdate-notifier=false\n' })
  const server = 'node_modules/@modelcontextprotocol/server-filesystem'
  for (const directory of ['code/website', 'bin', 'node_modules/.bin', join(server, '..')])
    mkdirSync(join(homeDirectory, directory), { recursive: true })
  for (const path of [server, 'node_modules/.bin/mcp-server-filesystem'])
    symlinkSync(join(packageRoot, path), join(homeDirectory, path))
  symlinkSync(MOCK_CLIENT_PATH, join(homeDirectory, 'bin/tunnel-client'))
  vi.stubEnv('HOME', homeDirectory).stubEnv('PATH', join(homeDirectory, 'bin') + delimiter + process.env.PATH)
  return homeDirectory
}

it("runs the example: ChatGPT works on a project's files through the tunnel", async ({ onTestFinished }) => {
  onTestFinished(() => void vi.unstubAllEnvs())
  const homeDirectory = stubHomeDirectory()
  const website = join(homeDirectory, 'code/website')
  writeTestFile(website, 'dot.png', Buffer.from(PIXEL_PNG_BASE64, 'base64'))
  const service = await startBuiltService(
    parse(readFileSync(join(packageRoot, 'examples/config/chatgpt.jsonc'), 'utf8')),
  )
  writeTestFile(service.home, 'tunnel.key', `${KEY}\n`)
  await waitForTunnel(service)
  await waitForServerState(service, 'running', 'files')

  const chatgpt = await getMockTunnelClient(service).connect()
  const callTool = (name, args) => chatgpt.callTool({ name, arguments: args, _meta: { 'openai/session': 'one' } })
  const { chatId } = (await callTool('chat_open', { project: 'website' })).structuredContent
  await callTool('files__write_file', { path: 'index.html', content: '<h1>Hello</h1>' })
  expect(readFileSync(join(website, 'index.html'), 'utf8')).toBe('<h1>Hello</h1>')
  expect((await callTool('files__read_text_file', { path: join(homeDirectory, '.npmrc') })).isError).toBe(true)

  const { content } = await callTool('files__read_media_file', { path: 'dot.png' })
  expect(content).toEqual([
    { type: 'text', text: '{"from":"files","output":""}' },
    { type: 'image', data: PIXEL_PNG_BASE64, mimeType: 'image/png' },
  ])
  await service.chatWith(chatId).steer('Make it blue.')
  expect((await callTool('files__read_text_file', { path: 'index.html' })).structuredContent).toEqual({
    from: 'files',
    output: '<h1>Hello</h1>',
    notice: expect.stringContaining('chat_read'),
  })
  expect((await service.stop()).exitCode).toBe(0)
})

it.each(['SIGTERM', 'SIGKILL'])('leaves no process behind after %s', async (signal) => {
  const service = await startBuiltService({
    mcpServers: { up: buildUpstreamConfig() },
    openaiTunnel: createTunnelConfig(),
  })
  await Promise.all([waitForServerState(service, 'running'), waitForTunnel(service)])
  const { data } = await service.conversation()('up__ignore_sigterm')
  const pids = [...data.pids, (await getMockTunnelClient(service).about()).pid]
  expect(pids.map(isAlive)).toEqual([true, true, true])
  await service.stop(signal)
  await expect.poll(() => pids.filter(isAlive)).toEqual([])
})

it('shows setup instructions in Settings, and then the live status of the servers and the tunnel', async () => {
  const service = await startBuiltService()
  const { origin, token } = service.owner()
  const { page, expectVisibleText, link, button } = await openPage(`${origin}/settings/tools#${token}`)
  await expectVisibleText('@modelcontextprotocol/server-filesystem')
  const mcpServers = { up: buildUpstreamConfig(), broken: { command: 'no-such-program' } }
  writeTestFile(service.home, 'config.json', withFreePorts({ mcpServers }))
  const card = page.getByRole('region', { name: 'up', exact: true })
  await card.getByText('13 tools').click()
  await expectVisibleText('up__echo')
  await expectVisibleText('The program "no-such-program" was not found')
  const getPid = async () => (await service.conversation()('up__get_process_info')).data?.pid
  const previousPid = await getPid()
  await button('Restart', card).click()
  await expect.poll(async () => (await getPid()) ?? previousPid).not.toBe(previousPid)

  await link('Tunnel').click()
  await expectVisibleText('ChatGPT needs a tunnel')
  writeTestFile(service.home, 'config.json', withFreePorts({ openaiTunnel: createTunnelConfig('sk-wrong-key') }))
  await expectVisibleText('poll failed: 401 for the key [hidden]')
  writeTestFile(service.home, 'config.json', withFreePorts({ openaiTunnel: createTunnelConfig() }))
  await page.getByRole('region', { name: TUNNEL_ID }).getByText('Ready for ChatGPT').waitFor()
})
