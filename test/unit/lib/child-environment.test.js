import { expect, it } from 'vitest'
import { buildChildEnvironment, buildMinimalEnvironment } from '../../../plugins/lib/child-environment.ts'

const rawConfig = {
  notifications: { urls: ['ntfy://${env:TOPIC}/${env:ALERT_KEY}'] },
  openaiTunnel: { apiKeyRef: 'env: TUNNEL_KEY' },
  projects: { app: '${env:HOME}/app', agent: '${env:AGENT_HOME}' },
  mcpServers: { files: { env: { PATH: '${env:PATH}', HTTPS_PROXY: '${env:HTTPS_PROXY}', KEY: '${env:SHARED_KEY}' } } },
  commandAgents: { mine: { extraArgs: ['${env:SHARED_KEY}'] } },
}
const SECRET_NAMES = ['TOPIC', 'ALERT_KEY', 'TUNNEL_KEY', 'SHARED_KEY', 'CONTROL_PLANE_API_KEY', 'BACKCHANNEL_MCP_URL']
const secrets = Object.fromEntries(SECRET_NAMES.map((name) => [name, 'secret']))
const baseVariables = { HOME: '/home/me', PATH: '/bin', UNRELATED: 'kept' }
const build = (options, plugins = []) =>
  buildChildEnvironment(
    { config: { raw: rawConfig }, plugins },
    { parentEnvironment: { ...secrets, ...baseVariables }, platform: 'linux', ...options },
  )

it('withholds what the config consumes, but no session variable', () => {
  expect(build()).toEqual(baseVariables)
})

it("passes on what the child's own entry references, and its own credentials", () => {
  const environment = build({ configPath: ['commandAgents', 'mine'], ownVariables: ['TOPIC'] })
  expect(environment).toEqual({ ...baseVariables, SHARED_KEY: 'secret', TOPIC: 'secret' })
})

it('passes on a referenced directory variable only if an agent declares it', () => {
  const parentEnvironment = { AGENT_HOME: '/srv/agent' }
  expect(build({ parentEnvironment })).toEqual({})
  const plugins = [{ name: 'other' }, { name: 'agent', localAgent: { directoryVariables: ['AGENT_HOME'] } }]
  expect(build({ parentEnvironment }, plugins)).toEqual(parentEnvironment)
})

it('compares names without case on Windows only', () => {
  const parentEnvironment = { Alert_Key: 'secret', Path: 'C:\\bin', SystemRoot: 'C:\\Windows' }
  expect(build({ parentEnvironment }).Alert_Key).toBe('secret')
  const expected = { Path: 'C:\\bin', SystemRoot: 'C:\\Windows' }
  expect(build({ parentEnvironment, platform: 'win32' })).toEqual(expected)
  expect(buildMinimalEnvironment({ parentEnvironment, platform: 'win32' })).toEqual(expected)
})

it.each([
  [{ HTTP_PROXY: 'p', NO_PROXY: 'intranet.example' }, 'intranet.example,localhost,127.0.0.1,::1'],
  [{ all_proxy: 'p', no_proxy: 'a, localhost', NO_PROXY: 'b' }, 'a,localhost,b,127.0.0.1,::1'],
  [{ https_proxy: 'p' }, 'localhost,127.0.0.1,::1'],
  [{ HTTP_PROXY: 'p', NO_PROXY: '*' }, '*'],
])('exempts loopback from the proxy of %o', (variables, expected) => {
  const exemptedVariables = { ...variables, NO_PROXY: expected, no_proxy: expected }
  expect(build({ parentEnvironment: variables })).toEqual(exemptedVariables)
  expect(buildMinimalEnvironment({ parentEnvironment: {}, variables })).toEqual(exemptedVariables)
})
