import { mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it, vi } from 'vitest'
import { signalProcess } from '../../../plugins/lib/processes.ts'
import {
  createEscalatedStep,
  createFunctionStep,
  createScriptStep,
  findToolNamespace,
  startScriptedCodex,
} from '../../support/codex.js'
import { writeTestFile } from '../../support/directories.js'
import { createShellStep } from '../../support/scripted-model.js'
import { createPrompt, getTurnEnd, openSession } from './support.js'

it('reports plans, sandbox refusals, subagents and background commands', async () => {
  const plan = [
    { step: 'Read', status: 'completed' },
    { step: 'Fix', status: 'in_progress' },
  ]
  const background = { cmd: 'until [ -e flag ]; do sleep 0.05; done; echo built', login: false, yield_time_ms: 250 }
  const codex = await startScriptedCodex(async function* (prompt, { conversation }) {
    if (conversation !== session.id) {
      yield createShellStep('echo child')
      return 'Child done.'
    }
    if (prompt === 'plan') {
      yield ['get_variables']
      yield createScriptStep(`await tools.update_plan(${JSON.stringify({ plan })})`)
      yield createShellStep('touch blocked')
    } else if (prompt === 'delegate') {
      yield createFunctionStep('spawn_agent', { task_name: 'lint', message: 'Lint.' }, 'collaboration')
      yield createFunctionStep('wait_agent', {}, 'collaboration')
    } else yield createScriptStep(`await tools.exec_command(${JSON.stringify(background)})`)
    return 'Done.'
  })
  const extraArgs = ['-c', 'tools.update_plan.enabled=true']
  const { session, events, runTurn } = await openSession(codex, { extraArgs })

  // Codex reports a refusal only if the command ends at once, which on a busy machine may take several turns.
  const planItems = await vi.waitUntil(
    async () => {
      const turnItems = (await runTurn('plan')).listItems()
      return !turnItems[1]?.output?.startsWith('touch: ') && turnItems
    },
    { timeout: 300_000 },
  )
  expect(planItems).toMatchObject([
    { kind: 'plan', output: '- [x] Read\n- [ ] Fix' },
    { kind: 'command', title: 'touch blocked', status: 'denied' },
    { kind: 'text', output: 'Done.' },
  ])
  expect(findToolNamespace(codex.requests[0]).tools.map(({ name }) => name)).toContain('get_variables')

  const delegationTurn = await runTurn('delegate')
  const [subagent, ...items] = delegationTurn.listItems()
  expect(subagent).toMatchObject({ kind: 'tool', title: 'Subagent lint', status: 'completed' })
  expect(items.filter(({ parentId }) => parentId === subagent.id)).toMatchObject([
    { title: 'echo child', exitCode: 0 },
    { output: 'Child done.' },
  ])
  expect(delegationTurn.listEvents('turn_start')).toHaveLength(1)
  expect(getTurnEnd(delegationTurn).reply).toBe('Done.')
  const inputTokens = events.reduce((sum, { usage }) => sum + (usage?.inputTokens ?? 0), 0)
  expect(inputTokens).toBe(codex.requests.length * 100)

  const buildTurn = await runTurn('build')
  expect(buildTurn.listEvents('background')).toMatchObject([{ isActive: true }])
  writeTestFile(codex.home, 'flag', '')
  await expect.poll(() => events.at(-1)).toEqual({ type: 'background', isActive: false })
  expect(events.filter(({ type }) => type === 'background_command_end')).toMatchObject([
    { command: background.cmd, status: 'completed' },
  ])
  expect(buildTurn.listItems()[0]).toMatchObject({ output: 'built\n', exitCode: 0 })
})

it("streams a command's output, and ends its process on an interrupt", async () => {
  const codex = await startScriptedCodex(async function* () {
    yield createEscalatedStep('echo $$ > allowed.pid; while true; do echo tick; sleep 0.1; done')
  })
  const { session, events, startTurn } = await openSession(codex)

  const runningTurn = await startTurn('allowed', { response: { decision: 'allow' } })
  await expect
    .poll(() => runningTurn.listItems()[0])
    .toMatchObject({ status: 'running', output: expect.stringContaining('tick') })
  await session.interrupt()
  expect(await runningTurn.waitForEvent('turn_end')).toMatchObject({ status: 'interrupted' })
  const pid = Number(readFileSync(join(codex.home, 'allowed.pid'), 'utf8'))
  await expect.poll(() => signalProcess(pid, 0)).toBe(false)
  await expect.poll(() => runningTurn.listItems()[0].status).toBe('interrupted')
  expect(events.filter(({ type }) => type === 'background')).toEqual([])
})

it('reports the answer as a reply, but not text that precedes a tool call, also after a resume', async () => {
  const codex = await startScriptedCodex(async function* () {
    yield { ...createShellStep('true'), preamble: 'Running a command.' }
    yield { ...createScriptStep('text(1 + 1)'), preamble: 'Calculating.' }
    return 'It is 2.'
  })
  const { session, startTurn, killProcesses } = await openSession(codex)

  const turn = await startTurn('Add')
  await turn.waitForEvent('turn_end')
  expect(turn.listEvents('reply')).toMatchObject([{ text: 'It is 2.' }])

  await session.close()
  await killProcesses()
  const resumedTurn = await (await openSession(codex, { resumeId: session.id })).startTurn('Add again')
  expect(await resumedTurn.waitForEvent('turn_end')).toMatchObject({ reply: 'It is 2.' })
  expect(resumedTurn.listEvents('reply')).toEqual([])
})

it('runs /compact, /review and skills, and keeps both sets of instructions', async () => {
  const reviewReleased = Promise.withResolvers()
  // oxlint-disable-next-line require-yield
  const codex = await startScriptedCodex(async function* (prompt) {
    if (prompt.includes('Check the tests')) await reviewReleased.promise
    return 'Done.'
  })
  mkdirSync(join(codex.home, '.codex/skills/deploy'), { recursive: true })
  writeTestFile(codex.home, '.codex/skills/deploy/SKILL.md', '---\nname: deploy\ndescription: Deploys\n---\nSKILL_BODY')
  const { session, events, runTurn, startTurn } = await openSession(codex, {
    instructions: 'SESSION_RULES',
    extraArgs: ['-c', 'developer_instructions="OWNER_RULES"'],
  })
  const listCommandNames = () =>
    events.find(({ capabilities }) => capabilities)?.capabilities.commands.map(({ name }) => name)
  await expect.poll(listCommandNames).toEqual(expect.arrayContaining(['compact', 'review', 'deploy']))
  await runTurn('first')

  await expect(session.runCommand('compact', createPrompt('briefly'))).rejects.toThrow('/compact takes no arguments')
  const compactTurn = await runTurn('', { command: 'compact' })
  expect(compactTurn.listEvents('receipt')).toMatchObject([{ promptId: compactTurn.promptId }])
  expect(compactTurn.listItems()).toMatchObject([{ title: 'Compact the conversation', status: 'completed' }])

  await runTurn('to staging', { command: 'deploy' })
  const markers = JSON.stringify(codex.requests.at(-1)).match(/SESSION_RULES|OWNER_RULES|SKILL_BODY/g)
  expect(markers.toSorted()).toEqual(['OWNER_RULES', 'SESSION_RULES', 'SKILL_BODY'])

  const reviewTurn = await startTurn('Check the tests', { command: 'review' })
  expect(await session.steer(createPrompt('faster'))).toBe(false)
  reviewReleased.resolve()
  await reviewTurn.waitForEvent('turn_end')
  expect(getTurnEnd(reviewTurn)).toMatchObject({ status: 'completed', reply: 'Done.' })
  expect(reviewTurn.listItems()).toMatchObject([{ id: getTurnEnd(reviewTurn).replyItemId }])
})
