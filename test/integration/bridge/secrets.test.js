import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import bridge from '../../../plugins/features/bridge/index.ts'
import { buildLaunchOptions } from '../../../plugins/features/bridge/launch.ts'
import { allocateToolName } from '../../../plugins/features/bridge/names.ts'
import { startService } from '../../support/service.js'
import { stubEnvironment } from '../driver-command/support.js'
import {
  getFindings,
  waitForServerState,
  getServerStatus,
  rejectAsNotRunning,
  startBridge,
  buildUpstreamConfig,
} from './support.js'

it('masks a secret in args in the status, the log and doctor', async () => {
  const entry = { command: 'sh', args: ['-c', 'echo no $2 $3 >&2', 'sh', '--api-key', 'hunter2', 'ghp_literal0123'] }
  const service = await startService({ config: { mcpServers: { up: entry } } })
  await waitForServerState(service, 'failed')
  for (const output of [await getServerStatus(service), service.logged, await getFindings(bridge, service)]) {
    expect(JSON.stringify(output)).toContain('no [hidden] [hidden]')
  }
})

const LONG_SECRET = 'eyJhbGciOiJIUzI1NiJ9.c2VjcmV0LXBheWxvYWQ.c2lnbmF0dXJl'

it.each([
  [{ args: ['--token=abc123'] }, 'abc123'],
  [{ args: ['postgres://app:p%40ss@db.example/app'] }, 'p@ss'],
  [{ args: ['--header', 'Authorization: Bearer abc123'] }, 'abc123'],
  [{ args: ['-e', 'API_KEY=abc123'] }, 'abc123'],
  [{ args: ['--config', '{"key":"abcd1234"}'] }, 'abcd1234'],
  [{ args: ['-c', 'exec server --token "abc123"'] }, 'abc123'],
  [{ args: ['-c', 'API_KEY=abc123 exec server'] }, 'abc123'],
  [{ args: ['--secret', '/abc/def'] }, '/abc/def'],
  [{ args: ['c2VjcmV0MQ=='] }, 'c2VjcmV0MQ=='],
  [{ args: [LONG_SECRET] }, LONG_SECRET.slice(0, 20)],
  [{ env: { PASSWORD: 'a"b\\c d' } }, 'a\\"b\\\\c d'],
  [{ env: { DATABASE_URL: 'mysql://root:abc123@db' } }, 'abc123'],
  [{ headers: { 'X-Key': 'a b/c+d' } }, 'a%20b%2Fc%2Bd'],
  [{ command: undefined, url: 'https://tools.example/s/abcd1234/mcp?key=abc123' }, 'abcd1234'],
])('masks a secret of %j in server output', (entry, echoed) => {
  expect(buildLaunchOptions({ command: 'x', ...entry }, '/').redact(`got ${echoed}!`)).toBe('got [hidden]!')
})

it('masks each of two references in one value', () => {
  const { redact } = buildLaunchOptions({ command: 'x', args: ['/a/1234/56789'] }, '/', '', {
    args: ['/a/${env:A}/${file:b}'],
  })
  expect(redact('1234 and 56789')).toBe('[hidden] and [hidden]')
})

it('leaves flags, paths and package names readable', () => {
  const args = ['--read-only', '@scope/server-files', '/srv/missing.js', '--root=./some/directory', 'stdio']
  expect(buildLaunchOptions({ command: 'npx', args }, '/').redact(args.join(' '))).toBe(args.join(' '))
})

it('fails only the server that references an unset variable, and none that is disabled', async () => {
  stubEnvironment({ NOT_SET: undefined })
  const mcpServers = {
    broken: buildUpstreamConfig({ env: { KEY: '${env:NOT_SET}' } }),
    remote: { url: '${env:NOT_SET}' },
    off: buildUpstreamConfig({ args: ['${env:NOT_SET}'], disabled: true }),
  }
  const { service } = await startBridge(buildUpstreamConfig(), { mcpServers })
  const expectedError = expect.stringContaining('NOT_SET is not set')
  for (const name of ['broken', 'remote']) {
    await expect
      .poll(() => getServerStatus(service, name))
      .toMatchObject({ instances: [{ state: 'failed', problem: expectedError }] })
  }
  expect((await getServerStatus(service, 'off')).instances).toEqual([])
  const findings = await getFindings(bridge, { kernel: service.kernel, act: rejectAsNotRunning })
  expect(findings).toMatchObject([{ state: 'ok' }, { text: expectedError }, { text: expectedError }])
})

it('gives each tool a unique name that Cursor accepts', async () => {
  const nameArbitrary = fc.string({ minLength: 1, maxLength: 70, size: 'max' })
  const property = fc.property(nameArbitrary, fc.uniqueArray(nameArbitrary), (server, tools) => {
    const names = new Set()
    for (const tool of tools) names.add(allocateToolName({ server, tool }, (name) => names.has(name)))
    expect(names.size).toBe(tools.length)
    for (const name of names) expect(`backchannel${name}`).toMatch(/^[\w-]{12,60}$/)
  })
  await fc.assert(property)
})
