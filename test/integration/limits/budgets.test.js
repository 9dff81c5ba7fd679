import { expect, it } from 'vitest'
import { startControlledSessions } from '../../support/controlled-sessions.js'
import { startWorkingChat } from '../../support/service.js'

const MINUTE_MS = 60_000

it('pauses at the cost budget, which only the owner renews', async () => {
  const { createChat, takeTurn, passWithoutWake } = await startControlledSessions()
  const chat = await createChat()
  for (const costBudgetUsd of [0, -1, '5'])
    await expect(chat.runGoal({ costBudgetUsd })).rejects.toThrow('costBudgetUsd')
  await chat.runGoal({ costBudgetUsd: 1 })
  const reportCost = (turn, costUsd) => turn.emit({ type: 'usage', usage: { costUsd } })
  const firstTurn = await takeTurn()
  reportCost(firstTurn, 0.7)
  firstTurn.end()

  const secondTurn = await takeTurn()
  const { revision } = await secondTurn.call('goal_read')
  await secondTurn.call('goal_finish', { expectedRevision: revision, status: 'completed' })
  const newGoal = await secondTurn.call('goal_set', {
    requestId: 'a',
    expectedRevision: revision + 1,
    markdown: 'More.',
  })
  expect(newGoal).toMatchObject({ costBudgetUsd: 1, usedCostUsd: 0.7 })
  reportCost(secondTurn, 0.3)
  await expect.poll(chat.getGoal).toMatchObject({ status: 'paused', reason: 'Its cost budget of $1 is spent.' })
  const resumeInput = { requestId: 'b', expectedRevision: newGoal.revision + 1 }
  expect((await secondTurn.call('goal_resume', resumeInput)).error.code).toBe('budget_spent')
  secondTurn.end()
  await chat.waitForPhase('resting')
  await passWithoutWake(60 * MINUTE_MS, chat)

  expect(await chat.act('goal.run')).toMatchObject({ status: 'active', usedCostUsd: 0 })
  reportCost(await takeTurn(), 0.5)
  await expect.poll(chat.getGoal).toMatchObject({ status: 'active', usedCostUsd: 0.5 })
  await chat.act('goal.set', { markdown: 'More.', costBudgetUsd: 0.25 })
  expect(await chat.getGoal()).toMatchObject({ status: 'paused' })

  await chat.act('goal.set', { markdown: 'More.', costBudgetUsd: 2 })
  expect(await chat.getGoal()).not.toHaveProperty('reason')
  await chat.act('goal.run')
  await chat.act('goal.set', { markdown: 'More.', costBudgetUsd: 0.25 })
  await chat.steer('Go on.')
  const { status, usedCostUsd, reason } = await chat.getGoal()
  expect([status, usedCostUsd, reason]).toEqual(['paused', 0, undefined])
})

it.for([
  ['restart', 10.5],
  ['crash', 10],
])('does not count the downtime of a %s against the time budget', async ([method, countedMinutes]) => {
  const { service, chat } = await startWorkingChat()
  await chat.act('goal.set', { markdown: 'Fix the build.', timeBudgetMinutes: 30 })
  await chat.act('goal.run')
  await service.clock.pass(10.5 * MINUTE_MS)
  const passDowntime = () => service.clock.advance(600 * MINUTE_MS)
  if (method === 'crash') await service.crash(passDowntime)
  else await service.stop().then(passDowntime).then(service.start)
  await service.clock.pass(19 * MINUTE_MS)
  expect(await chat.act('goal.get')).toMatchObject({ status: 'active', activeMs: (countedMinutes + 19) * MINUTE_MS })
  await service.clock.pass(MINUTE_MS)
  await expect.poll(() => chat.act('goal.get')).toMatchObject({ status: 'paused' })
})
