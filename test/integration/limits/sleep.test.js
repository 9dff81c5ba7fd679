import { expect, it } from 'vitest'
import { startControlledSessions } from '../../support/controlled-sessions.js'
import { startWorkingChat } from '../../support/service.js'

const HOUR_MS = 3_600_000
const SLEEP = { durationSeconds: 3600, reason: 'CI is\nrunning' }

async function startSleepingChat() {
  const sessions = await startControlledSessions()
  const chat = await sessions.createChat()
  async function sleepInNextTurn() {
    const turn = await sessions.takeTurn()
    expect(await turn.call('goal_sleep', SLEEP)).toMatchObject({ status: 'sleeping' })
    turn.end()
    await chat.waitForPhase('deferred')
    return turn.text
  }
  await chat.runGoal()
  await sleepInNextTurn()
  return { ...sessions, chat, sleepInNextTurn }
}

it('sends no prompt during a sleep, also across a crash, and does not trip the runaway guard', async () => {
  const { service, chat, sleepInNextTurn, passWithoutWake } = await startSleepingChat()
  const until = service.clock.now() + HOUR_MS
  await service.crash()
  expect(await chat.getWakeStatus()).toMatchObject({ text: expect.stringContaining('CI is running'), until })
  for (let index = 0; index < 4; index++) {
    await passWithoutWake(HOUR_MS - 1, chat)
    await service.clock.pass(1)
    expect(await sleepInNextTurn()).toContain('Fix the build.')
  }
  expect(await chat.getGoal()).toMatchObject({ status: 'active', turns: 5 })
})

it('ends at any owner message, at Resume now and at a change of the goal', async () => {
  const { chat, sleepInNextTurn, passWithoutWake } = await startSleepingChat()
  await chat.send('CI has passed.')
  expect(await sleepInNextTurn()).toContain('CI has passed.')
  await chat.queue('Private.')
  expect(await sleepInNextTurn()).not.toContain('Private.')
  await chat.act('wake.endDeferral')
  await sleepInNextTurn()
  expect(await chat.act('goal.pause')).not.toHaveProperty('sleep')
  await passWithoutWake(2 * HOUR_MS, chat)
  expect(await chat.summary()).toMatchObject({ queued: 1, holds: [{ name: 'goal' }] })
})

it('makes turn_completed wait, and rejects a sleep without a goal or with bad input', async () => {
  const { service, chat } = await startWorkingChat({ config: { agentChat: { maxIdleMinutes: 1 } } })
  expect((await chat.call('goal_sleep', SLEEP)).error.code).toBe('goal_not_active')
  await chat.call('goal_set', { requestId: 'a', expectedRevision: 0, markdown: 'Fix the build.' })
  for (const input of [{ durationSeconds: 0 }, { durationSeconds: 86_401 }, { reason: ' ' }])
    expect((await chat.call('goal_sleep', { ...SLEEP, ...input })).error.message).toContain(Object.keys(input)[0])

  async function completeTurnDuring(durationMs) {
    const result = chat.call('turn_completed')
    await expect.poll(chat.summary).toMatchObject({ listening: true })
    await service.clock.pass(durationMs)
    return result
  }
  await chat.call('goal_sleep', SLEEP)
  expect(await completeTurnDuring(HOUR_MS - 1000)).toMatchObject({
    status: 'sleeping',
    next: expect.stringContaining('again'),
  })
  expect(await completeTurnDuring(1000)).toMatchObject({
    status: 'goal_unfinished',
    next: expect.stringContaining('is over'),
  })
  expect(await chat.act('goal.get')).toMatchObject({ status: 'active', turns: 2 })
})
