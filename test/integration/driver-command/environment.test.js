import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { programsCheck } from '../../../plugins/agents/driver-command/check.ts'
import { AGENT_PACKAGES } from '../../support/scripted-model.js'
import { startService } from '../../support/service.js'
import { createShellAgent, installProgram, runAgent, stubEnvironment } from './support.js'

const createServersReferencing = (...names) => ({
  unused: { command: 'true', disabled: true, args: names.map((name) => `\${env:${name}}`) },
})

it('withholds from an agent the variables that the config consumes for others', async () => {
  stubEnvironment({ SERVER_KEY: 'secret-1', CONTROL_PLANE_API_KEY: 'secret-2', OTHER_KEY: 'secret-3', UNRELATED: 'a' })
  const commandAgents = {
    plain: createShellAgent('env'),
    other: createShellAgent('env', { env: { RENAMED: '${env:OTHER_KEY}' } }),
  }
  const service = await startService({
    config: { commandAgents, mcpServers: createServersReferencing('SERVER_KEY', 'HOME') },
  })
  const { text } = (await runAgent(service, 'plain')).reply
  expect(text).not.toContain('secret-')
  expect(text.split('\n')).toEqual(expect.arrayContaining(['UNRELATED=a', `HOME=${process.env.HOME}`]))
  const { reply } = await runAgent(service, 'other')
  expect(reply.text.match(/^.*secret-.*$/gm).toSorted()).toEqual(['OTHER_KEY=secret-3', 'RENAMED=secret-3'])
})

it('passes Claude Code its own API key even if the config references that too', async () => {
  stubEnvironment({ ANTHROPIC_API_KEY: 'own', OPENAI_API_KEY: 'foreign' })
  installProgram('claude', '#!/bin/sh\necho "<$ANTHROPIC_API_KEY,$OPENAI_API_KEY>" >&2; exit 1')
  const mcpServers = createServersReferencing('ANTHROPIC_API_KEY', 'OPENAI_API_KEY')
  expect((await runAgent(await startService({ config: { mcpServers } }), 'claude')).reply.text).toContain('<own,>')
})

it("masks a referenced value in a failed agent's error", async () => {
  stubEnvironment({ AGENT_KEY: 'sk-agent-key' })
  const agent = createShellAgent('echo "bad key $0" >&2; exit 1', { extraArgs: ['${env:AGENT_KEY}'] })
  const { reply } = await runAgent(await startService({ config: { commandAgents: { agent } } }), 'agent')
  expect(reply.text).toContain('bad key [hidden]')
})

it('fails only the agent whose entry references an unset variable', async () => {
  const commandAgents = { broken: { start: ['echo', '${env:NOT_SET}'] }, intact: createShellAgent('echo Fine') }
  const service = await startService({ config: { commandAgents } })
  const chat = service.chatWith((await service.act('chat.create', { agent: 'broken' })).chatId)
  await chat.steer('Go')
  await expect.poll(async () => (await chat.act('wake.status')).error).toContain('NOT_SET is not set')
  expect((await runAgent(service, 'intact')).reply.text).toBe('Fine')
})

it("reports npm's placeholder for claude in doctor, and runs no custom program", async () => {
  installProgram('claude', readFileSync(join(AGENT_PACKAGES, '@anthropic-ai/claude-code/bin/claude.exe')))
  installProgram('codex', '#!/bin/sh\necho codex-cli 1.0')
  const service = await startService({ config: { commandAgents: { mine: { start: ['false'] } } } })
  expect(await programsCheck.run(service)).toMatchObject([
    { state: 'ok' },
    { state: 'problem', text: expect.stringMatching(/Claude Code.*code 126.*native binary not installed/) },
    { state: 'ok' },
  ])
})

it('warns when a line of output is too long to read', async () => {
  installProgram('codex', '#!/bin/sh\nhead -c 68000000 /dev/zero | tr "\\0" x')
  const { reply } = await runAgent(await startService(), 'codex')
  expect(reply).toMatchObject({ role: 'warning', text: expect.stringContaining('exceeded the limit') })
})
