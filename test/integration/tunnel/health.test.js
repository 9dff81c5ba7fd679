import { afterEach, describe, expect, it, vi } from 'vitest'
import tunnel from '../../../plugins/agents/chatgpt/tunnel/index.ts'
import { runBackchannel } from '../../support/built.js'
import { startService } from '../../support/service.js'
import { getFindings } from '../bridge/support.js'
import { advanceClockUntil, KEY, getMockTunnelClient, startTunnel, TUNNEL_ID, createTunnelConfig } from './support.js'

afterEach(() => void vi.unstubAllEnvs())

const matchProblem = (pattern) => ({ state: 'connecting', problem: expect.stringMatching(pattern) })

describe.each([
  ['current', /cannot reach OpenAI \(unauthorized\)/, /cannot reach OpenAI \(network_error\)/],
  ['old', /has not reached OpenAI/, /has not reached OpenAI/],
])('with the %s tunnel-client', (version, wrongKeyProblem, offlineProblem) => {
  it('is not ready with a wrong key', async () => {
    vi.stubEnv('MOCK_TUNNEL_VERSION', version)
    const service = await startService({ config: { openaiTunnel: createTunnelConfig('sk-wrong-key') } })
    const { problem } = await advanceClockUntil(service, matchProblem(wrongKeyProblem), 5000)
    expect(problem).toContain('poll failed: 401 for the key [hidden]')
    expect(await getFindings(tunnel, service)).toMatchObject([
      { state: 'problem', remedy: expect.stringContaining('`backchannel tunnel doctor`') },
    ])
  })

  it('is not ready while the network is down, and recovers in the same process', async () => {
    vi.stubEnv('MOCK_TUNNEL_VERSION', version)
    const service = await startTunnel()
    const { pid } = await getMockTunnelClient(service).about()
    await getMockTunnelClient(service).sendRequest('/offline')
    await advanceClockUntil(service, matchProblem(offlineProblem), 10_000)
    await getMockTunnelClient(service).sendRequest('/online')
    expect(await advanceClockUntil(service, { state: 'ready' })).not.toHaveProperty('problem')
    expect(await getMockTunnelClient(service).about()).toMatchObject({ pid })
  })
})

it("runs tunnel-client's doctor with the id, key and URL of the running tunnel", async () => {
  const service = await startTunnel()
  const { flags } = await getMockTunnelClient(service).about()
  expect(await runBackchannel(service.home, 'tunnel', 'doctor')).toMatchObject({
    exitCode: 0,
    stdout: `tunnel ${TUNNEL_ID}, server ${flags['mcp.server-url']}`,
  })
  service.configure({ openaiTunnel: createTunnelConfig('sk-wrong-key') })
  expect(await runBackchannel(service.home, 'tunnel', 'doctor')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('refused the key [hidden]'),
  })
})

it('gives tunnel-client its own key, no other secret, and no proxy for loopback', async () => {
  vi.stubEnv('MY_TUNNEL_KEY', KEY)
  vi.stubEnv('SECRET_DIRECTORY', '/srv/secret')
  vi.stubEnv('NO_PROXY', 'intranet.example')
  const config = { projects: { app: '${env:SECRET_DIRECTORY}' } }
  const service = await startTunnel({ ...createTunnelConfig(), apiKeyRef: 'env:MY_TUNNEL_KEY' }, { config })
  const { env } = await getMockTunnelClient(service).about()
  expect(env).toMatchObject({ CONTROL_PLANE_API_KEY: KEY, NO_PROXY: expect.stringMatching(/intranet.*127\.0\.0\.1/) })
  expect(env).not.toHaveProperty('SECRET_DIRECTORY')
})
