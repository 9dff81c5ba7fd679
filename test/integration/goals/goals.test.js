import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { parseCommand } from '../../../plugins/core/goals/command.ts'
import { getTexts } from '../../support/clients.js'
import { startWorkingChat } from '../../support/service.js'
import { createWorkToolPlugin } from '../../support/work-tool.js'

async function startWithActiveGoal(options, budgets) {
  const { service, chat } = await startWorkingChat(options)
  await chat.act('goal.set', { markdown: 'Ship it', ...budgets })
  await chat.act('goal.run')
  await chat.call('goal_read')
  return { service, chat }
}

const getGoalStatus = async (chat) => (await chat.act('goal.get')).status

it('keeps the queue private from set to completion, through a question, a block, a handoff and a crash at each step', async () => {
  const { service, chat } = await startWorkingChat()
  async function runStepAndCrash(operation, expected) {
    const result = await operation()
    expect(result).toMatchObject(expected)
    expect(JSON.stringify(result)).not.toContain('secret')
    await service.crash()
    expect(await chat.queued()).toEqual(['secret'])
    return result
  }
  const completeTurn = (seen) => chat.call('turn_completed', { seen })

  await chat.queue('secret')
  await runStepAndCrash(() => chat.act('goal.set', { markdown: 'Ship it' }), { status: 'paused', revision: 1 })
  await runStepAndCrash(() => completeTurn(0), { status: 'goal_changed' })
  await runStepAndCrash(() => chat.act('goal.run'), { status: 'active', revision: 2 })
  await runStepAndCrash(() => completeTurn(0), { status: 'goal_unfinished' })
  await runStepAndCrash(() => chat.call('chat_write', { message: 'Where to?', question: true }), { messages: [] })
  await runStepAndCrash(() => chat.queue('staging'), { state: 'saved' })
  await runStepAndCrash(() => chat.call('chat_await', { seen: 0 }), { messages: [{ seq: 3, text: 'staging' }] })
  await runStepAndCrash(() => chat.call('goal_finish', { expectedRevision: 2, status: 'blocked', reason: 'No key' }), {
    revision: 3,
  })
  await runStepAndCrash(() => chat.send('the key is in the vault'), { state: 'saved' })
  await runStepAndCrash(() => completeTurn(3), { messages: [{ seq: 5 }] })
  await runStepAndCrash(() => chat.call('goal_resume', { requestId: 'r', expectedRevision: 3 }), {
    status: 'active',
    revision: 4,
  })
  const { continuationToken } = await runStepAndCrash(() => chat.act('chat.handoff'), {})
  chat.call = service.conversation({ threadId: 'codex' })
  await runStepAndCrash(() => chat.call('continue_task', { continuationToken }), {
    goal: { status: 'active', markdown: 'Ship it', revision: 4 },
    messages: [{ text: 'staging', earlier: true }, { text: 'the key is in the vault' }],
  })
  await runStepAndCrash(() => completeTurn(5), { status: 'goal_unfinished' })
  await runStepAndCrash(
    () => chat.call('goal_finish', { expectedRevision: 4, status: 'completed', summary: 'Shipped' }),
    {
      summary: 'Shipped',
    },
  )

  expect(getTexts(await completeTurn(5))).toEqual(['secret'])
  expect((await chat.messages()).filter(({ label }) => label)).toMatchObject([
    { role: 'agent', label: 'Goal blocked', text: 'No key' },
    { role: 'agent', label: 'Goal completed', text: 'Shipped' },
  ])
})

describe('revisions', () => {
  it('start at 0, increment with each change, and continue after Clear', async () => {
    const { chat } = await startWorkingChat()
    expect(await chat.call('goal_read')).toMatchObject({ status: 'none', revision: 0 })
    const commands = ['set a', 'run', 'run', 'set b', 'pause', 'clear', 'set c'].map((command) => command.split(' '))
    const observedStates = []
    for (const [verb, markdown] of commands) {
      const { revision, status } = await chat.act(`goal.${verb}`, { markdown })
      observedStates.push(`${revision} ${status}`)
    }
    expect(observedStates).toEqual(['1 paused', '2 active', '2 active', '3 active', '4 paused', '5 none', '6 paused'])
    const { revisions } = await chat.act('goal.history', { before: 4 })
    expect(revisions.map(({ revision, markdown }) => [revision, markdown])).toEqual([
      [3, 'b'],
      [2, undefined],
      [1, 'a'],
    ])
  })

  it('reject a stale call, and return the current goal', async () => {
    const { chat } = await startWithActiveGoal()
    const expectedResult = { error: { code: 'stale_revision' }, status: 'active', revision: 2, markdown: 'Ship it' }
    expect(await chat.call('goal_finish', { expectedRevision: 1, status: 'completed' })).toMatchObject(expectedResult)
    expect(await chat.call('goal_set', { requestId: 'a', expectedRevision: 0, markdown: 'x' })).toMatchObject(
      expectedResult,
    )
    await expect(chat.act('goal.clear', { expectedRevision: 1 })).rejects.toMatchObject({ code: 'stale_revision' })
  })

  it('return the first result for a replayed request, and reject its id with different arguments', async () => {
    const { service, chat } = await startWorkingChat()
    const request = { requestId: 'a', expectedRevision: 0, markdown: 'Mine' }
    const firstResult = await chat.call('goal_set', request)
    await chat.act('goal.pause')
    await service.crash()
    expect(await chat.call('goal_set', request)).toEqual({
      ...firstResult,
      notice: expect.stringContaining('goal_read'),
    })
    expect((await chat.call('goal_set', { ...request, markdown: 'Other' })).error.code).toBe('id_reused')
    expect(await getGoalStatus(chat)).toBe('paused')
  })
})

it('rejects invalid input without changing the goal', async () => {
  const { chat } = await startWithActiveGoal()
  expect(
    (await chat.call('goal_finish', { expectedRevision: 2, status: 'blocked', reason: ' ' })).error.message,
  ).toContain('reason: is required')
  await expect(chat.act('goal.set', { markdown: 'x'.repeat(65_537) })).rejects.toThrow('limit of 64 KiB')
  await expect(chat.act('goal.set', { markdown: ' ' })).rejects.toThrow('must not be empty')
  await expect(chat.act('goal.get', { chatId: 'nope' })).rejects.toMatchObject({ code: 'unknown_chat' })
  await chat.act('goal.pause')
  expect((await chat.call('goal_finish', { expectedRevision: 3, status: 'completed' })).error.code).toBe(
    'goal_not_active',
  )
})

it("notifies a waiting agent of the owner's change immediately, and a working agent until it calls goal_read", async () => {
  const { chat } = await startWithActiveGoal({ plugins: [createWorkToolPlugin()] })
  const { result } = await chat.listen('chat_await')
  await chat.act('goal.set', { markdown: 'Ship less' })
  expect((await result).status).toBe('goal_changed')
  expect(await chat.call('build')).toEqual({ built: true, notice: expect.stringContaining('goal_read') })
  expect((await chat.call('goal_read')).markdown).toBe('Ship less')
  expect(await chat.call('build')).toEqual({ built: true })
})

it('blocks turn_completed while the goal is blocked, and rejects it at the timeout', async () => {
  const { service, chat } = await startWithActiveGoal()
  await chat.call('goal_finish', { expectedRevision: 2, status: 'blocked', reason: 'No key' })
  const { result } = await chat.listen('turn_completed')
  expect((await chat.queue('later')).state).toBe('queued')
  service.clock.advance(55_000)
  expect(await result).toMatchObject({ status: 'goal_unfinished', messages: [] })
  expect(await chat.summary()).toMatchObject({ defaultMode: 'steer', queued: 1, needsOwner: true, title: 'Ship it' })
})

it('is paused by Stop, which only the owner can lift', async () => {
  const { chat } = await startWithActiveGoal()
  await chat.act('chat.stop')
  expect((await chat.call('goal_resume', { requestId: 'a', expectedRevision: 3 })).error.code).toBe('stopped')
  expect((await chat.call('goal_set', { requestId: 'b', expectedRevision: 3, markdown: 'x' })).error.code).toBe(
    'stopped',
  )
  expect(await chat.call('goal_read')).toMatchObject({ status: 'paused', next: expect.stringContaining('Stop') })
  await chat.act('goal.run')
  expect((await chat.summary()).stopped).toBe(false)
})

it('keeps the queue private when the goals plugin is disabled', async () => {
  const { service, chat } = await startWithActiveGoal()
  await chat.queue('secret')
  service.configure({ plugins: { goals: false } })
  await service.restart()
  await chat.listen('turn_completed')
  expect(await chat.queued()).toEqual(['secret'])
})

describe('budgets', () => {
  it('pause the goal after its last turn, until the owner resumes it', async () => {
    const { chat } = await startWithActiveGoal({}, { turnBudget: 3 })
    const statuses = []
    for (let index = 0; index < 3; index++) statuses.push((await chat.call('turn_completed')).status)
    expect(statuses).toEqual(['goal_unfinished', 'goal_unfinished', 'goal_changed'])
    expect(await chat.act('goal.get')).toMatchObject({
      status: 'paused',
      turns: 3,
      reason: 'Its budget of 3 turns is spent.',
    })
    expect((await chat.messages()).at(-1)).toMatchObject({ role: 'warning', label: 'Goal paused' })
    expect((await chat.call('goal_resume', { requestId: 'a', expectedRevision: 3 })).error.code).toBe('budget_spent')
    expect(await chat.act('goal.run')).toMatchObject({ status: 'active', turns: 4, turnsLeft: 2 })
  })

  it('are not consumed by the end of a turn that was in progress when the goal started', async () => {
    const { chat } = await startWorkingChat()
    await chat.act('goal.set', { markdown: 'Ship it', turnBudget: 1 })
    await chat.act('goal.run')
    expect((await chat.call('turn_completed')).status).toBe('goal_unfinished')
    expect(await chat.act('goal.get')).toMatchObject({ status: 'active', turns: 1 })
    await chat.call('turn_completed')
    expect(await chat.act('goal.get')).toMatchObject({ status: 'paused', turns: 1 })
  })

  it('are no longer the reason for a pause once a steer has renewed them', async () => {
    const { chat } = await startWithActiveGoal({}, { turnBudget: 1 })
    await chat.call('turn_completed')
    expect((await chat.act('goal.get')).reason).toContain('spent')
    await chat.steer('go on')
    const { status, turnsLeft, reason } = await chat.act('goal.get')
    expect([status, turnsLeft, reason]).toEqual(['paused', 1, undefined])
  })

  it('stay exhausted when the agent finishes the goal and sets another, until the owner sends a message', async () => {
    const { chat } = await startWithActiveGoal({}, { turnBudget: 2 })
    await chat.call('turn_completed')
    await chat.call('goal_finish', { expectedRevision: 2, status: 'completed' })
    const setAnotherGoal = () => chat.call('goal_set', { requestId: 'a', expectedRevision: 3, markdown: 'More' })
    expect((await setAnotherGoal()).error.code).toBe('budget_spent')
    await chat.steer('go on')
    expect(await setAnotherGoal()).toMatchObject({ status: 'active', turns: 1, turnBudget: 100 })
  })

  it('count only active time, across a restart', async () => {
    const { service, chat } = await startWithActiveGoal({ config: { goals: { timeBudgetMinutes: 10 } } })
    service.clock.advance(4 * 60_000)
    await chat.act('goal.pause')
    service.clock.advance(3600_000)
    await chat.act('goal.run')
    await service.crash()
    service.clock.advance(6 * 60_000 - 1)
    expect(await getGoalStatus(chat)).toBe('active')
    service.clock.advance(1)
    expect(await chat.act('goal.get')).toMatchObject({
      status: 'paused',
      activeMs: 600_000,
      reason: expect.stringContaining('10 min'),
    })
  })
})

describe('/goal', () => {
  it('runs each command once, and sends none to the agent', async () => {
    const { chat } = await startWorkingChat()
    const statuses = []
    for (const [id, text] of [
      '/goal set\nShip it\n\n- today',
      '/goal run',
      '/GOAL status ',
      ' /goal stop',
      '/goal clear',
    ].entries()) {
      await chat.send(text, undefined, `c${id}`)
      statuses.push(await getGoalStatus(chat))
    }
    expect(statuses).toEqual(['paused', 'active', 'active', 'paused', 'none'])
    expect((await chat.send('/goal run', undefined, 'c1')).reply).toContain('is active')
    expect(await getGoalStatus(chat)).toBe('none')
    expect((await chat.act('goal.history')).revisions.at(-1).markdown).toBe('Ship it\n\n- today')
    expect(getTexts(await chat.act('chat.messages'))).toEqual(['On it.'])
  })

  it('rejects an invalid command, and passes ordinary text through', async () => {
    const { chat } = await startWorkingChat()
    for (const text of ['/goal set', '/goal ship it', '/goal run now'])
      await expect(chat.steer(text)).rejects.toThrow('Use /goal set')
    for (const text of ['//goal run', '/goals/a.md', 'see /goal run']) await chat.steer(text)
    expect(getTexts(await chat.call('chat_read'))).toEqual(['/goal run', '/goals/a.md', 'see /goal run'])
  })

  it('parses any objective, and escapes any text', async () => {
    await fc.assert(
      fc.property(fc.string({ unit: 'binary' }), (text) => {
        expect(parseCommand(`//goal ${text}`)).toEqual({ verb: 'send', text: `/goal ${text}` })
        fc.pre(text.trim() !== '')
        expect(parseCommand(`/goal set ${text}`)).toEqual({ verb: 'set', markdown: text.trim() })
      }),
    )
  })
})
