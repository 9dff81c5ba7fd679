import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it, onTestFinished, vi } from 'vitest'
import { acpCheck } from '../../../plugins/agents/acp/check.ts'
import { createMockAgent, openMockSession, startAcpService } from '../../support/acp.js'
import { createTempDirectory } from '../../support/directories.js'

const listAgentTitles = async (service) => (await service.act('agent.list')).agents.map(({ title }) => title)

it('offers the known agents that are on PATH', async () => {
  const directory = createTempDirectory({ gemini: '', 'cursor-agent': '' })
  for (const name of ['gemini', 'cursor-agent']) chmodSync(join(directory, name), 0o755)
  vi.stubEnv('PATH', directory)
  onTestFinished(() => void vi.unstubAllEnvs())
  const titles = await listAgentTitles(await startAcpService())
  expect(titles).toEqual(expect.arrayContaining(['Gemini CLI', 'Cursor']))
  expect(titles).not.toContain('OpenCode')
})

it('applies changes of acpAgents without a restart', async () => {
  const service = await startAcpService()
  service.configure({ acpAgents: { goose: { command: './bin/goose', args: ['acp'], env: { KEY: 'hidden-value' } } } })
  await expect.poll(() => listAgentTitles(service)).toContain('goose')
  expect(service.findAdapter('goose').program).toBe(join(service.home, 'bin/goose'))
  const mock = createMockAgent()
  await openMockSession(mock, { agent: 'goose', service })
  expect(mock).toMatchObject({ args: ['acp'], variables: { KEY: 'hidden-value' } })

  service.configure({})
  await expect.poll(() => listAgentTitles(service)).not.toContain('goose')
})

it("changes only a known agent's program with an entry of its name", async () => {
  const service = await startAcpService({ acpAgents: { gemini: { command: '/opt/gemini' } } })
  expect(service.findAdapter('gemini')).toMatchObject({ title: 'Gemini CLI', program: '/opt/gemini' })
  const mock = createMockAgent()
  await openMockSession(mock, { agent: 'gemini', service })
  expect(mock.args).toEqual(['--acp'])
})

it('reports an entry with the name of another agent, or without a program', async () => {
  const acpAgents = { codex: { command: process.execPath }, absent: { command: '/no/such/program' } }
  const service = await startAcpService({ acpAgents })
  const conflict = 'acpAgents.codex is not offered, because Codex has that name. Rename the entry.'
  expect(service.findAdapter('codex').title).toBe('Codex')
  expect(service.logged.map(({ msg }) => msg)).toContain(conflict)
  expect(acpCheck.run(service).filter(({ state }) => state === 'problem')).toMatchObject([
    { text: expect.stringContaining(conflict) },
    { text: expect.stringContaining('/no/such/program is not an executable file') },
  ])
})

it.each([
  [{ acpAgents: { 'My Agent': { command: 'a' } } }, 'must have a name of lower-case letters'],
  [{ acpAgents: { a: { command: 'a' } }, commandAgents: { a: { start: ['a'] } } }, 'same name as commandAgents.a'],
])('rejects the config %j', async (config, message) => {
  const service = await startAcpService()
  service.configure(config)
  await expect.poll(() => service.kernel.config.error).toContain(message)
})
