import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it, vi } from 'vitest'
import tunnel from '../../../plugins/agents/chatgpt/tunnel/index.ts'
import { createTempDirectory } from '../../support/directories.js'
import { startService } from '../../support/service.js'
import { getFindings, isAlive, rejectAsNotRunning } from '../bridge/support.js'
import {
  advanceClockUntil,
  KEY,
  MOCK_CLIENT_PATH,
  getMockTunnelClient,
  startTunnel,
  TUNNEL_ID,
  createTunnelConfig,
} from './support.js'

async function waitForFailure(service) {
  await expect.poll(() => service.act('tunnel.status')).toMatchObject({ state: 'failed' })
  const { problem, retryAt } = await service.act('tunnel.status')
  return { problem, delayMs: retryAt - service.clock.now() }
}

const callChatOpen = async (service) =>
  (await (await getMockTunnelClient(service).connect()).callTool({ name: 'chat_open', arguments: {} }))
    .structuredContent.status

it('accepts a client that has no token, and keeps secrets out of the arguments', async () => {
  const service = await startTunnel()
  expect(await service.act('tunnel.status')).toEqual({ state: 'ready', tunnelId: TUNNEL_ID })
  expect(await callChatOpen(service)).toBe('ok')
  const { argv, flags, pid } = await getMockTunnelClient(service).about()
  expect(flags).toMatchObject({ 'control-plane.tunnel-id': TUNNEL_ID, 'mcp.max-concurrent-requests': '128' })
  for (const secret of [KEY, service.agent().token]) expect(argv.join()).not.toContain(secret)
  expect(await getFindings(tunnel, service)).toEqual([{ state: 'ok', text: `${TUNNEL_ID} is ready` }])
  await service.stop()
  expect(isAlive(pid)).toBe(false)
})

it.each([
  ['with a byte-order mark and CRLF', `\uFEFF${KEY}\r\n`],
  ['in UTF-16', Buffer.from(`\uFEFF${KEY}\r\n`, 'utf16le')],
])('reads a key file %s', async (_, content) => {
  expect(await callChatOpen(await startTunnel(createTunnelConfig(content)))).toBe('ok')
})

it('takes the key from the environment by default', async ({ onTestFinished }) => {
  vi.stubEnv('CONTROL_PLANE_API_KEY', KEY)
  onTestFinished(() => void vi.unstubAllEnvs())
  expect(await callChatOpen(await startTunnel({ ...createTunnelConfig(), apiKeyRef: undefined }))).toBe('ok')
})

it('stops the program behind a wrapper script too', async () => {
  const clientPath = join(createTempDirectory(), 'wrapper')
  writeFileSync(clientPath, `#!/bin/sh\n"${MOCK_CLIENT_PATH}" "$@"\necho done\n`, { mode: 0o755 })
  const service = await startTunnel({ ...createTunnelConfig(), clientPath })
  const { pid } = await getMockTunnelClient(service).about()
  await service.stop()
  await expect.poll(() => isAlive(pid)).toBe(false)
})

it('restarts a failing program with backoff, and reports its output with the key masked', async () => {
  const service = await startService({ config: { openaiTunnel: { ...createTunnelConfig(), tunnelId: 'tunnel_BAD' } } })
  const errorMessage = 'tunnel-client exited with code 1.\ninvalid configuration, with the key [hidden]'
  for (const delayMs of [1000, 2000, 5000]) {
    expect(await waitForFailure(service)).toEqual({ problem: errorMessage, delayMs })
    service.clock.advance(delayMs)
  }
  expect(service.logged.map(({ msg }) => msg)).toEqual([errorMessage])
  expect(await getFindings(tunnel, service)).toMatchObject([{ state: 'problem', text: errorMessage }])
})

it('reports an unready program, and restarts it when it crashes or stops responding', async () => {
  const service = await startTunnel()
  await getMockTunnelClient(service).sendRequest('/unready')
  await advanceClockUntil(service, {
    state: 'connecting',
    problem: expect.stringMatching(/not ready.*\nMCP probe failed/),
  })
  await getMockTunnelClient(service).sendRequest('/crash')
  expect(await waitForFailure(service)).toMatchObject({ problem: expect.stringContaining('code 2'), delayMs: 1000 })
  expect(await advanceClockUntil(service, { state: 'ready' })).not.toHaveProperty('problem')

  const { pid } = await getMockTunnelClient(service).about()
  await getMockTunnelClient(service).sendRequest('/unresponsive')
  function advanceAndCheckAlive() {
    service.clock.advance(1000)
    return isAlive(pid)
  }
  await expect.poll(advanceAndCheckAlive).toBe(false)
  await advanceClockUntil(service, { state: 'ready' })
  expect(service.logged.map(({ msg }) => msg)).toContain('tunnel-client stopped responding.')
})

it('applies a rotated agent token and config file changes', async () => {
  const service = await startTunnel()
  const firstLaunch = await getMockTunnelClient(service).about()
  await service.act('agent.rotateToken')
  await expect(callChatOpen(service)).rejects.toThrow()
  function advanceAndOpenChat() {
    service.clock.advance(1000)
    return callChatOpen(service)
  }
  await expect.poll(advanceAndOpenChat).toBe('ok')

  const secondLaunch = await getMockTunnelClient(service).about()
  service.configure({ openaiTunnel: { ...createTunnelConfig(), tunnelId: 'tunnel_other' } })
  await advanceClockUntil(service, { state: 'ready', tunnelId: 'tunnel_other' })
  const thirdLaunch = await getMockTunnelClient(service).about()
  service.configure({})
  await expect.poll(() => service.act('tunnel.status')).toEqual({ state: 'off' })
  await expect.poll(() => [firstLaunch, secondLaunch, thirdLaunch].some(({ pid }) => isAlive(pid))).toBe(false)
  expect(await getFindings(tunnel, service)).toEqual([])
})

it('reports a missing program and a missing key, with the service up or down', async () => {
  const openaiTunnel = { ...createTunnelConfig(), clientPath: 'no-such-program' }
  const service = await startService({ config: { openaiTunnel } })
  expect((await waitForFailure(service)).problem).toMatch(/"no-such-program" was not found. Install it/)
  service.configure({ openaiTunnel: { ...openaiTunnel, apiKeyRef: 'env:NO_SUCH_VARIABLE' } })
  await expect.poll(async () => (await waitForFailure(service)).problem).toMatch(/^NO_SUCH_VARIABLE is not set/)
  expect(await getFindings(tunnel, { ...service, act: rejectAsNotRunning })).toMatchObject([
    { state: 'problem', text: expect.stringContaining('was not found') },
    { state: 'problem', text: expect.stringContaining('NO_SUCH_VARIABLE') },
  ])
  service.configure({ openaiTunnel: { ...openaiTunnel, apiKeyRef: KEY } })
  await expect.poll(() => service.kernel.config.error).toMatch(/apiKeyRef: must look like env:VARIABLE or file:PATH$/)
})
