import { randomUUID } from 'node:crypto'
import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { createToolStep } from '../../support/claude.js'
import { writeTestFile } from '../../support/directories.js'
import { createErrorStep, createShellStep } from '../../support/scripted-model.js'
import { ALLOW, getTurnEnd, listSteps, startClaude } from './support.js'

it('shows the checklist and subagents, and runs slash commands', async () => {
  const { open, steps, getLastRequest } = await startClaude({ CLAUDE_CODE_ENABLE_TODO_TOOLS: '1' })
  const extraArgs = ['--append-system-prompt', 'Owner instructions.']
  const agent = await open({ model: 'opus', effort: 'low', extraArgs })
  const failedCompaction = getTurnEnd(await agent.runTurn('', { command: 'compact' }))
  expect(failedCompaction).toMatchObject({ reply: 'Error: No messages to compact', isCommandError: true })
  steps.push(
    createToolStep('TaskCreate', { subject: 'Fix', description: 'Fix it' }),
    createToolStep('TaskCreate', { subject: 'Test', description: 'Test it' }),
    createToolStep('TaskUpdate', { taskId: '1', status: 'completed' }),
  )
  const planTurn = await agent.runTurn('Make a list.')
  expect(listSteps(planTurn)).toMatchObject([{ kind: 'plan', output: '- [x] Fix\n- [ ] Test' }])
  expect(planTurn.listEvents('usage').at(-1).usage).toMatchObject({
    inputTokens: 4,
    outputTokens: 4,
    costUsd: expect.toSatisfy((cost) => cost > 0),
    context: { usedTokens: 2, maxTokens: expect.any(Number) },
  })
  for (const text of ['Owner instructions.', 'Backchannel instructions.', '"model":"claude-opus', '"effort":"low"']) {
    expect(getLastRequest().includes(text), text).toBe(true)
  }

  const input = { description: 'Explore', prompt: 'Look.', subagent_type: 'general-purpose', run_in_background: false }
  steps.push(createToolStep('Agent', input), createShellStep('echo nested'))
  const [subagent, command] = listSteps(await agent.runTurn('Delegate.', ALLOW))
  expect(subagent).toMatchObject({ kind: 'tool', title: 'Agent Explore', status: 'completed' })
  expect(command).toMatchObject({ title: 'echo nested', output: 'nested', parentId: subagent.id })

  const compaction = await agent.runTurn('Keep the list.', { command: 'compact' })
  expect(listSteps(compaction)).toMatchObject([{ title: 'Compact the conversation', status: 'completed' }])
  expect(getTurnEnd(compaction)).toMatchObject({ status: 'completed', reply: 'Compacted' })
  expect(getTurnEnd(compaction).isCommandError).toBeUndefined()
  expect(compaction.listEvents('receipt')).toEqual([{ type: 'receipt', promptId: compaction.promptId }])

  const changeModel = async (name) => (await agent.runTurn(name, { command: 'model' })).listEvents('model')
  expect(await changeModel('haiku')).toEqual([{ type: 'model', model: 'haiku' }])
  expect([await changeModel(''), await changeModel('no such model')]).toEqual([[], []])
  await agent.runTurn('Answer.')
  expect(JSON.parse(getLastRequest()).model).toContain('haiku')
  expect(await changeModel('default')).toEqual([{ type: 'model' }])
})

it('answers during background work and reports its end, and settles each late steer or early interrupt', async () => {
  const { open, steps, directory } = await startClaude()
  const agent = await open()
  const command = 'until [ -e release ]; do sleep 0.05; done; echo built'
  steps.push(createToolStep('Bash', { command, run_in_background: true }), 'Started.')
  const firstTurn = await agent.runTurn('Build it.', ALLOW)
  expect(getTurnEnd(firstTurn).reply).toBe('Started.')
  expect(firstTurn.listEvents('background')).toEqual([{ type: 'background', isActive: true }])

  const steer = { id: randomUUID(), text: 'And another thing.' }
  steps.push(async () => ((await agent.session.steer(steer)) ? 'First.' : 'Refused.'), 'Second.')
  const steeredTurn = await agent.runTurn('Meanwhile.')
  await expect.poll(() => steeredTurn.listEvents('turn_end').map(({ reply }) => reply)).toEqual(['First.', 'Second.'])
  expect(steeredTurn.listEvents('turn_start')).toHaveLength(2)
  expect(steeredTurn.listEvents('receipt').map(({ promptId }) => promptId)).toEqual([steeredTurn.promptId, steer.id])

  const interruptedTurn = await agent.startTurn('Never mind.')
  await agent.session.interrupt()
  expect(await interruptedTurn.waitForEvent('turn_end')).toMatchObject({ status: 'interrupted' })

  const idleTurn = await agent.runTurn('Still there?')
  steps.push('The build passed.')
  writeTestFile(directory, 'release', '')
  await expect.poll(() => idleTurn.listEvents('turn_end')[1]).toMatchObject({ reply: 'The build passed.' })
  expect(idleTurn.listEvents('turn_start')).toHaveLength(2)
  expect(idleTurn.listEvents('background')).toEqual([{ type: 'background', isActive: false }])
  expect(listSteps(idleTurn)).toMatchObject([
    { id: listSteps(firstTurn)[0].id, status: 'completed', exitCode: 0, output: expect.stringContaining('built') },
  ])
})

it('reports a usage limit with its reset time, and any other API error with its text', async () => {
  const { open, steps } = await startClaude({ ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'scripted' })
  const agent = await open()
  const resetSeconds = Math.floor(Date.now() / 1000) + 3600
  const buildBody = (type) => ({ type: 'error', error: { type, message: 'Scripted error' } })
  steps.push(
    createErrorStep(429, buildBody('rate_limit_error'), {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-reset': resetSeconds,
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
    }),
  )
  const limitedTurn = await agent.runTurn('Work.')
  const resetsAt = resetSeconds * 1000
  expect(getTurnEnd(limitedTurn).failure).toMatchObject({ cause: 'usage_limit', resetsAt, isPromptUnread: true })
  expect(limitedTurn.listEvents('limits')[0].limits).toEqual([{ window: '5 hours', usedPercent: 100, resetsAt }])
  expect(limitedTurn.listItems()).toEqual([])

  const invalidRequest = createErrorStep(400, buildBody('invalid_request_error'))
  // Claude Code retries with fewer features before it reports the error.
  steps.push(createShellStep('echo working'), ...Array(20).fill(invalidRequest))
  expect(getTurnEnd(await agent.runTurn('Work again.')).failure).toMatchObject({
    cause: 'other',
    message: expect.stringContaining('Scripted error'),
    isPromptUnread: false,
  })
})

it('probes without hooks or servers, and reports that it is signed out', async () => {
  const { open, adapter, spawn, home } = await startClaude({ ANTHROPIC_API_KEY: undefined })
  const [hookMarker, serverMarker] = [join(home, 'hook-ran'), join(home, 'server-ran')]
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: `touch ${hookMarker}` }] }] }
  mkdirSync(join(home, '.claude'))
  writeTestFile(home, '.claude/settings.json', { hooks })
  writeTestFile(home, '.claude.json', { mcpServers: { own: { command: 'touch', args: [serverMarker] } } })

  const { models, commands } = await adapter.probe({ spawn, extraArgs: [] })
  expect(models.find(({ id }) => id === 'opus').efforts).toContainEqual({ id: 'high', title: 'High' })
  expect(commands.map(({ name }) => name)).toContain('compact')
  expect([hookMarker, serverMarker].filter(existsSync)).toEqual([])

  const turn = await (await open()).runTurn('Hello.')
  expect(getTurnEnd(turn).failure).toMatchObject({ cause: 'sign_in', isPromptUnread: true })
  await expect.poll(() => [hookMarker, serverMarker].every(existsSync)).toBe(true)
})

it('reports each final answer before its Stop hook has ended', async () => {
  const { open, steps, home } = await startClaude()
  const [release, blocked] = [join(home, 'release'), join(home, 'blocked')]
  const command = `until [ -e ${release} ]; do sleep 0.05; done; mkdir ${blocked} && echo Continue. >&2 && exit 2; exit 0`
  mkdirSync(join(home, '.claude'))
  writeTestFile(home, '.claude/settings.json', { hooks: { Stop: [{ hooks: [{ type: 'command', command }] }] } })
  steps.push('First.', 'Second.')

  const turn = await (await open()).startTurn('Answer.')
  await turn.waitForEvent('reply')
  expect(turn.listEvents('turn_end')).toEqual([])

  writeTestFile(home, 'release', '')
  const { replyItemId } = await turn.waitForEvent('turn_end')
  expect(turn.listEvents('reply')).toMatchObject([{ text: 'First.' }, { text: 'Second.', itemId: replyItemId }])
})
