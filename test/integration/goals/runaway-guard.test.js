import { expect, it } from 'vitest'
import { Db } from '../../../plugins/contracts/index.ts'
import { answerWakes, startSilentChat } from '../../support/scripted-driver.js'

const RUNAWAY_PAUSE = { status: 'paused', reason: 'The agent did no work in 3 turns in a row.' }

async function startGoalWithIdleTurns(idleTurnCount) {
  const fixture = await startSilentChat()
  await fixture.chat.runGoal()
  await answerWakes(fixture, idleTurnCount, 'goal_read')
  return fixture
}

it('keeps the idle turn count across a restart', async () => {
  const { service, driver, pass, chat } = await startGoalWithIdleTurns(2)
  await pass(1)
  await chat.call('goal_read')
  await service.restart()
  await pass(3600)
  expect(driver.wakes).toHaveLength(3)
  expect(await chat.act('goal.get')).toMatchObject(RUNAWAY_PAUSE)
})

it('does not count the idle turns of a completed goal against the next one', async () => {
  const { driver, pass, chat } = await startSilentChat()
  for (let goalIndex = 0; goalIndex < 4; goalIndex++) {
    const { revision } = await chat.runGoal()
    await pass(1)
    expect(driver.wakes).toHaveLength(goalIndex + 1)
    await chat.call('goal_finish', { expectedRevision: revision, status: 'completed' })
    await pass(240)
  }
})

it('transfers a count that automation stored, exactly once', async () => {
  const fixture = await startSilentChat()
  const { service, driver, pass, chat } = fixture
  await chat.runGoal()
  const db = await service.kernel.use(Db)
  db.transaction(() => {
    db.prepare("UPDATE automation_courses SET course = json_set(course, '$.idleTurns', 1)").run()
    db.prepare("INSERT INTO automation_courses SELECT 'deleted-chat', course FROM automation_courses").run()
  })
  await service.restart()
  await service.restart()
  await pass(60)
  await answerWakes(fixture, 2, 'goal_read')
  await pass(3600)
  expect(driver.wakes).toHaveLength(2)
  expect(await chat.act('goal.get')).toMatchObject(RUNAWAY_PAUSE)
})
