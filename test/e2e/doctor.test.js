import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { execa } from 'execa'
import { beforeEach, expect, it, onTestFinished, vi } from 'vitest'
import { packageRoot } from '../../plugins/lib/package.ts'
import { withFreePorts, createTempDirectory, writeTestFile } from '../support/directories.js'
import { startService } from '../support/service.js'

// The checks also read the user's home and config directories.
beforeEach(() => {
  for (const name of ['HOME', 'XDG_CONFIG_HOME']) vi.stubEnv(name, createTempDirectory())
  return vi.unstubAllEnvs
})

// Avoids `execaNode`, which adds Node's directory, with any other executable in it, to the PATH.
const runDoctor = (home, ...flags) =>
  execa(process.execPath, [join(packageRoot, 'dist/service/main.js'), 'doctor', ...flags], {
    env: { BACKCHANNEL_HOME: home },
    reject: false,
  })

async function getDoctorReport(home, ...flags) {
  const { stdout, exitCode } = await runDoctor(home, '--json', ...flags)
  const { ok, findings } = JSON.parse(stdout)
  expect(exitCode).toBe(ok ? 0 : 1)
  expect(findings.filter(({ state, remedy }) => state !== 'ok' && !remedy)).toEqual([])
  const problemFindings = findings
    .filter(({ state }) => state === 'problem')
    .map(({ check, text }) => `${check}: ${text}`)
  return { stdout, problems: problemFindings, listFindings: (name) => findings.filter(({ check }) => check === name) }
}
const createDataDirectory = (config, files) => createTempDirectory({ 'config.json': withFreePorts(config), ...files })

it('finds no problem before the first start, and creates no file', async () => {
  const directory = createDataDirectory()
  const { problems, listFindings } = await getDoctorReport(
    join(directory, 'new'),
    '--config',
    join(directory, 'config.json'),
  )
  expect(problems).toEqual([])
  expect(listFindings('service')).toMatchObject([
    { state: 'warning', remedy: expect.stringContaining('backchannel serve') },
  ])
  expect(existsSync(join(directory, 'new'))).toBe(false)
})

it("recognises the running service's ports, and reports settings that need a restart", async () => {
  const service = await startService()
  service.configure({ port: service.agent().port })
  await expect.poll(() => service.kernel.config.pendingRestart).toEqual(['port'])
  const { problems, listFindings, stdout } = await getDoctorReport(service.home)
  expect(problems).toEqual([])
  expect(listFindings('ports').map(({ text }) => text)).toEqual(
    [service.agent(), service.owner()].map(({ origin }) => expect.stringContaining(origin)),
  )
  expect(listFindings('config')[1]).toMatchObject({ state: 'warning', text: expect.stringContaining('port') })
  expect(listFindings('database')[0].text).toContain('passed the integrity check')
  expect(stdout).not.toContain(service.owner().token)
})

it('names a project whose directory is missing', async () => {
  const { listFindings } = await getDoctorReport(createDataDirectory({ projects: { here: '.', gone: './gone' } }))
  expect(listFindings('projects')).toMatchObject([{ state: 'warning', text: expect.stringContaining('"gone"') }])
})

it('runs with an invalid config file, and prints the hint', async () => {
  const result = await runDoctor(createTempDirectory({ 'config.json': '{\n"prot": 1}' }))
  expect(result.exitCode).toBe(1)
  expect(result.stdout).toMatch(/problem +config +.*config.json:2: prot: unknown key.*\n +→ Correct the file/)
  expect(result.stdout).toMatch(/ok +database/)
})

it('reports each problem that would prevent the service from working', async () => {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => void server.close())
  const urls = ['json://127.0.0.1:9/hush', 'nonsense://hush']
  const config = {
    port: server.address().port,
    plugins: { extra: './absent.js' },
    agentChat: { notifications: { urls } },
  }
  const { problems, stdout } = await getDoctorReport(
    createDataDirectory(config, { 'backchannel.db': 'not a database'.repeat(50), 'owner-chat.json': '{"token":"hush' }),
  )
  expect(problems).toEqual([
    expect.stringMatching(/^plugins: extra failed: cannot find/),
    expect.stringMatching(/^database: .* is damaged/),
    expect.stringMatching(/^ports: .* another process is using it/),
    expect.stringMatching(/^ports: .*owner-chat.json does not contain a valid token/),
    'apprise: Apprise does not understand URL 2 (nonsense).',
  ])
  expect(stdout).not.toContain('hush')
})

it('reports missing Apprise only if it is needed, and detects a database from a newer version', async () => {
  vi.stubEnv('PATH', createTempDirectory())
  const home = createDataDirectory()
  expect((await getDoctorReport(home)).problems).toEqual([])
  writeTestFile(home, 'config.json', withFreePorts({ agentChat: { notifications: { urls: ['json://127.0.0.1:9'] } } }))
  new Sqlite(join(home, 'backchannel.db')).exec('PRAGMA user_version = 999000000').close()
  expect((await getDoctorReport(home)).problems).toEqual([
    expect.stringContaining('newer Backchannel'),
    expect.stringContaining('not on the PATH'),
  ])
})

it("runs a third-party plugin's checks in isolation", async () => {
  const plugin = `export default { name: 'extra', checks: [
    { name: 'broken', run() { throw new Error('oops') } },
    { name: 'fine', run: async () => [{ state: 'ok', text: 'Fine.' }] },
  ] }`
  const { problems, listFindings } = await getDoctorReport(
    createDataDirectory({ plugins: { extra: './extra.mjs' } }, { 'extra.mjs': plugin }),
  )
  expect(problems).toEqual(['broken: The check failed: oops'])
  expect(listFindings('fine')).toEqual([{ plugin: 'extra', check: 'fine', state: 'ok', text: 'Fine.' }])
})
