import { describe, expect, it } from 'vitest'
import { startSilentChat, createUnsentOutcome } from '../../support/scripted-driver.js'
import { startService, startWorkingChat } from '../../support/service.js'

describe('with an open question and an inactive agent', () => {
  it('running a saved goal wakes the agent', async () => {
    const { chat, driver, pass } = await startSilentChat()
    await chat.call('chat_write', { message: 'What next?', question: true })
    await pass(240)
    await chat.runGoal('Ship it')
    await pass()
    expect(driver.wakes.map(({ prompt }) => prompt)).toEqual([expect.stringContaining('Ship it')])
  })

  it('a new objective of the active goal wakes the agent', async () => {
    const { chat, driver, pass } = await startSilentChat()
    await chat.call('goal_set', { requestId: 'a', expectedRevision: 0, markdown: 'Ship it' })
    await chat.call('chat_write', { message: 'Where to?', question: true })
    await pass(240)
    await chat.act('goal.set', { markdown: 'Ship it to staging' })
    await pass()
    expect(driver.wakes.map(({ prompt }) => prompt)).toEqual([expect.stringContaining('to staging')])
  })
})

describe('after a wake error is dismissed', () => {
  async function startWithDismissedError() {
    const fixture = await startSilentChat()
    const { chat, driver, pass } = fixture
    driver.script.push(createUnsentOutcome('needs_owner'))
    await chat.runGoal()
    await chat.queue('earlier task', 'earlier')
    await pass()
    expect((await chat.act('wake.dismiss')).text).toContain('Something new from you wakes it')
    return fixture
  }

  it('a queued message wakes the agent for the active goal, and stays private', async () => {
    const { chat, driver, pass } = await startWithDismissedError()
    await chat.act('queue.remove', { id: 'earlier' })
    await pass(3600)
    expect(driver.wakes).toHaveLength(1)
    await chat.send('private task')
    await pass()
    expect(driver.wakes).toHaveLength(2)
    expect(driver.wakes[1].prompt).not.toContain('private task')
  })

  it('the status says that only Steer wakes the agent while the goal is paused', async () => {
    const { chat, driver, pass } = await startSilentChat()
    await chat.act('goal.set', { markdown: 'Ship it' })
    driver.script.push(createUnsentOutcome('needs_owner'))
    await chat.steer('Look at this')
    await pass()
    expect((await chat.act('wake.dismiss')).text).toContain('only Steer wakes')
  })
})

it('keeps the title of a chat that began with a goal', async () => {
  const chat = await (await startService()).openChat()
  await chat.act('goal.set', { markdown: 'Migrate the billing tables' })
  await chat.steer('ok')
  expect((await chat.summary()).title).toBe('Migrate the billing tables')
})

it.each([
  ['paused', /^The goal is paused: do not work on it/],
  ['active', /^Work on the goal/],
])('includes handoff instructions for a goal that is %s', async (status, expectedNext) => {
  const { service, chat } = await startWorkingChat()
  await chat.act('goal.set', { markdown: 'Ship it' })
  if (status === 'active') await chat.act('goal.run')
  const { continuationToken } = await chat.act('chat.handoff')
  const result = await service.conversation()('continue_task', { continuationToken })
  expect(result).toMatchObject({ goal: { status }, next: expect.stringMatching(expectedNext) })
})

it('rejects an edit whose expectedBudgets are stale', async () => {
  const { chat } = await startWorkingChat()
  const { revision, turnBudget } = await chat.act('goal.set', { markdown: 'Ship it' })
  await chat.act('goal.set', { markdown: 'Ship it', turnBudget: 5 })
  const edit = { markdown: 'Ship it', turnBudget, expectedRevision: revision, expectedBudgets: { turnBudget } }
  await expect(chat.act('goal.set', edit)).rejects.toMatchObject({ code: 'stale_revision' })
  expect((await chat.act('goal.get')).turnBudget).toBe(5)
})

describe('goal.restore', () => {
  async function startWithClearedGoal() {
    const { service, chat } = await startWorkingChat()
    await chat.act('goal.set', { markdown: 'Ship it', turnBudget: 7, timeBudgetMinutes: 30 })
    await chat.act('goal.run')
    service.clock.advance(60_000)
    await chat.queue('next task')
    const { revision } = await chat.act('goal.clear')
    service.clock.advance(5000)
    return { chat, revision }
  }

  it('undoes a Clear, with the budgets, the counts and the hold', async () => {
    const { chat, revision } = await startWithClearedGoal()
    expect(await chat.act('goal.restore', { expectedRevision: revision })).toMatchObject({
      status: 'active',
      markdown: 'Ship it',
      revision: revision + 1,
      turns: 1,
      turnsLeft: 6,
      activeMs: 60_000,
      timeBudgetMinutes: 30,
    })
    expect((await chat.call('turn_completed')).status).toBe('goal_unfinished')
  })

  it('does not lift a later Stop', async () => {
    const { chat } = await startWithClearedGoal()
    await chat.act('chat.stop')
    expect((await chat.act('goal.restore')).status).toBe('paused')
    expect((await chat.summary()).stopped).toBe(true)
  })

  it('does not replace a later goal', async () => {
    const { chat } = await startWithClearedGoal()
    await chat.act('goal.set', { markdown: 'Another' })
    await expect(chat.act('goal.restore')).rejects.toMatchObject({ code: 'nothing_to_restore' })
  })
})
