import { once } from 'node:events'
import { readdirSync, readFileSync, renameSync, statSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { crc32 } from 'node:zlib'
import { chromium } from 'playwright-core'
import { expect, it, onTestFinished } from 'vitest'
import { WebSocket, WebSocketServer } from 'ws'
import { packageRoot } from '../../plugins/lib/package.ts'
import { saveInstallation } from '../../plugins/agents/chatgpt/driver-browser/installation.ts'
import { runCompanion } from '../../plugins/agents/chatgpt/driver-browser/processes.ts'
import {
  runBrowserCommand,
  runEchoAgent,
  createPairedChat,
  startServiceWithMock,
  SLOW_POLL_OPTIONS,
} from './companion/built-service.js'
import { createAutomationConfig, createBrowserConfig } from './companion/config.js'
import { runBackchannel } from '../support/built.js'
import { createTempDirectory, writeTestFile } from '../support/directories.js'
import { findChromium } from '../support/programs.js'

const readBrowserStatus = async (home) => JSON.parse((await runBrowserCommand(home, ['status', '--json'])).stdout)

async function serveOnLoopback(handleRequest) {
  const server = createServer(handleRequest).listen(0, '127.0.0.1')
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  return `http://127.0.0.1:${server.address().port}`
}

it('O#367: preserves its sign-in and its stopped state across an install and a service restart', async () => {
  const args = [...createBrowserConfig().args, '--remote-debugging-port=0']
  const { site, service } = await startServiceWithMock({ signedIn: 'cookie' }, { browser: { args } })
  const { home } = service
  const runCommand = async (name) => (await runBrowserCommand(home, [name])).stdout
  expect(await runCommand('status')).toContain('not installed')
  expect(await runCommand('install')).toContain('browser login')
  expect(await runCommand('login')).toContain('Sign in to ChatGPT in the window')
  expect(await service.act('browser.inspect')).toMatchObject({ state: 'signed_out' })

  // Simulate the owner signing in manually.
  const [port] = readFileSync(join(home, 'browser/profile/DevToolsActivePort'), 'utf8').split('\n')
  const browser = await chromium.connectOverCDP(`http://127.0.0.1:${port}`)
  await browser.contexts()[0].pages()[0].goto(site.signInUrl)
  await browser.close()
  await expect.poll(() => service.act('browser.status'), SLOW_POLL_OPTIONS).toMatchObject({ session: 'signed_in' })
  expect(JSON.parse(await runCommand('inspect'))).toMatchObject({ state: 'ready', failed: {} })

  expect(await runCommand('stop')).toContain('is stopped')
  await runCommand('install')
  await service.stop()
  await service.start()
  expect(await service.act('browser.status')).toMatchObject({ state: 'stopped' })
  expect((await runBackchannel(home, 'doctor')).stdout).toContain('backchannel browser start')
  await runCommand('start')
  expect(await service.act('browser.login')).toMatchObject({ state: 'running', session: 'signed_in' })
})

it('works with an older companion, accepts only its token, and restarts it after a crash', async () => {
  const { site, service } = await startServiceWithMock(
    { approvals: false, agent: runEchoAgent },
    { requestBlockingEnabled: true },
  )
  const directory = join(service.home, 'browser')
  await service.stop()
  await runBrowserCommand(service.home, ['install'])
  await runCompanion(directory, { name: 'serve', directory, version: '0.0.1' }, { config: { raw: {} }, plugins: [] })
  await service.start()
  const chat = await createPairedChat(service, site)
  const olderStatus = await service.act('browser.status')
  expect(olderStatus).toMatchObject({ state: 'running', needsRestart: true })
  expect(site.record.requests.filter(({ path }) => /rgstr|conversations(\?|$)/.test(path))).toEqual([])

  const addressFile = join(directory, 'companion.json')
  const { port, token } = JSON.parse(readFileSync(addressFile, 'utf8'))
  expect(statSync(addressFile).mode & 0o777).toBe(0o600)
  for (const headers of [
    {},
    { authorization: `Bearer ${service.owner().token}` },
    { authorization: `Bearer ${token}`, origin: site.origin },
  ]) {
    const [error] = await once(new WebSocket(`ws://127.0.0.1:${port}`, { headers }), 'error')
    expect(error.message).toContain('401')
  }

  process.kill(olderStatus.pid, 'SIGKILL')
  await expect
    .poll(() => readBrowserStatus(service.home), SLOW_POLL_OPTIONS)
    .toMatchObject({ state: 'running', needsRestart: false })
  expect([site.record.prompts.length, (await chat.act('wake.history')).wakes.length]).toEqual([1, 1])
})

it('sends only quit to a companion with another protocol version', async () => {
  const home = createTempDirectory({
    'config.json': { agentChat: { automation: createAutomationConfig('http://127.0.0.1:1') } },
  })
  await runBrowserCommand(home, ['install'])
  const calls = []
  const mockCompanion = new WebSocketServer({ host: '127.0.0.1', port: 0 }).on('connection', (socket) => {
    socket.send(JSON.stringify({ type: 'state', state: { protocol: 0, version: '0.0.1' } }))
    socket.on('message', (data) => {
      calls.push(JSON.parse(data).name)
      socket.close()
    })
  })
  onTestFinished(() => mockCompanion.close())
  await once(mockCompanion, 'listening')
  writeTestFile(join(home, 'browser'), 'companion.json', { port: mockCompanion.address().port, token: 't' })
  expect(await runBrowserCommand(home, ['login'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('another version'),
  })
  expect([(await runBrowserCommand(home, ['stop'])).exitCode, calls]).toEqual([0, ['quit']])
})

it('reports the pid of an unresponsive companion, which exits when the data directory is renamed', async () => {
  const home = join(createTempDirectory(), 'home')
  saveInstallation(join(home, 'browser'), { executable: findChromium(), isStopped: false })
  writeTestFile(home, 'config.json', { agentChat: { automation: createAutomationConfig('http://127.0.0.1:1') } })
  const directory = join(home, 'browser')
  const addressFile = join(directory, 'companion.json')
  await runCompanion(directory, { name: 'serve', directory, version: '0.0.1' }, { config: { raw: {} }, plugins: [] })
  const { port, token, pid } = JSON.parse(readFileSync(addressFile, 'utf8'))
  const socket = new WebSocket(`ws://127.0.0.1:${port}`, { headers: { authorization: `Bearer ${token}` } })
  onTestFinished(() => {
    if (socket.readyState === WebSocket.OPEN) process.kill(pid)
  })
  await once(socket, 'open')

  process.kill(pid, 'SIGSTOP')
  const stopResult = await runBrowserCommand(home, ['stop']).finally(() => process.kill(pid, 'SIGCONT'))
  expect(stopResult).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(`End process ${pid}`) })

  writeTestFile(directory, 'companion.json', { port, token: 'another', pid })
  expect((await runBrowserCommand(home, ['start'])).stderr).toContain(`End process ${pid}`)
  renameSync(home, `${home}.old`)
  await once(socket, 'close')
})

it('detects a connected companion that is suspended, and reconnects when it resumes', async () => {
  const { service } = await startServiceWithMock()
  await runBrowserCommand(service.home, ['install'])
  const { pid } = await service.act('browser.status')
  process.kill(pid, 'SIGSTOP')
  const suspendedStatus = await service.act('browser.status').finally(() => process.kill(pid, 'SIGCONT'))
  expect(suspendedStatus).toMatchObject({ state: 'failed', text: expect.stringContaining(`End process ${pid}`) })
  expect(await service.act('browser.status')).toMatchObject({ state: 'running', pid })
})

it('rejects --download when browser.executable is configured', async () => {
  const home = createTempDirectory({
    'config.json': { agentChat: { automation: createAutomationConfig('http://127.0.0.1:1') } },
  })
  const env = {
    PLAYWRIGHT_DOWNLOAD_HOST: 'http://127.0.0.1:1',
    PLAYWRIGHT_CHROMIUM_DOWNLOAD_HOST: 'http://127.0.0.1:1',
  }
  expect(await runBrowserCommand(home, ['install', '--download'], env)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('browser.executable'),
  })
})

/** Builds an uncompressed ZIP archive of empty files. */
function createZipArchive(names) {
  const encodeUint16 = (...values) => Buffer.from(new Uint16Array(values).buffer)
  const files = []
  const centralDirectory = []
  for (const name of names) {
    const commonHeader = Buffer.concat([encodeUint16(20, 0, 0, 0, 33, crc32(''), 0, 0, 0, 0, 0, name.length, 0)])
    const offset = Buffer.concat(files).length
    files.push(encodeUint16(0x4b50, 0x0403), commonHeader, Buffer.from(name))
    centralDirectory.push(
      encodeUint16(0x4b50, 0x0201, 20),
      commonHeader,
      encodeUint16(0, 0, 0, 0, 0, offset, 0),
      Buffer.from(name),
    )
  }
  const sizes = [Buffer.concat(centralDirectory).length, 0, Buffer.concat(files).length, 0]
  return Buffer.concat([
    ...files,
    ...centralDirectory,
    encodeUint16(0x4b50, 0x0605, 0, 0, names.length, names.length, ...sizes, 0),
  ])
}

it("downloads Playwright's Chromium on request, and reports progress and failure", async () => {
  const home = createTempDirectory()
  const executablePath = chromium.executablePath().split(/chromium-\d+\//)[1]
  const archive = createZipArchive([executablePath, 'ffmpeg-linux', 'ffmpeg-mac'])
  let isMirrorAvailable = false
  const mirrorOrigin = await serveOnLoopback((_, response) =>
    isMirrorAvailable
      ? response.writeHead(200, { 'content-length': archive.length }).end(archive)
      : response.writeHead(503).end(),
  )
  const env = {
    PLAYWRIGHT_DOWNLOAD_HOST: mirrorOrigin,
    PLAYWRIGHT_CHROMIUM_DOWNLOAD_HOST: mirrorOrigin,
    NO_PROXY: '*',
    no_proxy: '*',
  }
  const runInstall = () => runBrowserCommand(home, ['install', '--download'], env)
  expect(await runInstall()).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('could not be downloaded'),
  })
  isMirrorAvailable = true
  const { stdout, stderr } = await runInstall()
  expect(stderr).toContain('100%')
  expect(statSync(/is (.*), with/.exec(stdout)[1]).isFile()).toBe(true)
  expect(stdout).toContain(join(home, 'browser/chromium'))
})

it('inspects a saved page with nothing installed, without running scripts or making requests', async () => {
  const requests = []
  const origin = await serveOnLoopback(({ url }, response) => {
    requests.push(url)
    response.end()
  })
  const html = `<meta http-equiv="refresh" content="0;${origin}/next"><link rel="stylesheet" href="${origin}/css">
    <img src="${origin}/img"><iframe src="${origin}/frame"></iframe><div data-turn-key="a">A private question</div>
    <div role="dialog">リクエストが多すぎます</div><script>document.querySelector('[role=dialog]').remove()</script>`
  const config = { agentChat: { automation: { browser: { executable: findChromium() } } } }
  const home = createTempDirectory({ 'config.json': config, 'page.html': Buffer.from(`\ufeff${html}`, 'utf16le') })
  const { stdout } = await runBrowserCommand(home, ['inspect', join(home, 'page.html')])
  expect(JSON.parse(stdout)).toMatchObject({ state: 'rate_limited', failed: { editor: expect.any(String) } })
  expect([stdout.includes('private'), requests]).toEqual([false, []])
  expect((await runBrowserCommand(home, ['inspect', 'none.html'])).stderr).toContain('none.html: no such file')
})

it('imports Playwright only in the companion', () => {
  const directory = join(packageRoot, 'dist/service')
  const findFilesMatching = (pattern) =>
    readdirSync(directory).filter(
      (name) => name.endsWith('.js') && pattern.test(readFileSync(join(directory, name), 'utf8')),
    )
  expect(findFilesMatching(/(from|import\(?|require\()\s*["'`]playwright-core/)).toEqual(['companion.js'])
  expect(findFilesMatching(/(from|import\(?)\s*["'`]\.\/companion\.js/)).toEqual([])
})
