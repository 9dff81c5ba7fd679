import { expect, it } from 'vitest'
import { startControlledSessions } from '../../support/controlled-sessions.js'

const MINUTE_MS = 60_000
const HOUR_MS = 3_600_000
const JITTER_MS = 2000

it('holds every chat of a limited agent across a crash, with one alert, and spends no budget', async () => {
  const { service, createChat, takeTurn, passWithoutWake, listAlerts } = await startControlledSessions()
  const [goalChat, requestChat, idleChat] = [await createChat(), await createChat(), await createChat()]
  await goalChat.runGoal({ turnBudget: 1, timeBudgetMinutes: 5 })
  const goalTurn = await takeTurn()
  await requestChat.steer('Build it.')
  const requestTurn = await takeTurn()
  const resetsAt = service.clock.now() + 5 * HOUR_MS
  goalTurn.hitLimit(5 * HOUR_MS)
  const status = await goalChat.waitForPhase('deferred')
  expect(status).toMatchObject({ deferredBy: 'usage-limit', controls: ['endDeferral', 'pause'] })
  expect(status.until - resetsAt).toSatisfy((jitterMs) => jitterMs >= 0 && jitterMs < JITTER_MS)
  expect(await service.act('usage.listActiveLimits')).toEqual({ limits: [{ agent: 'alpha', until: resetsAt }] })

  await requestChat.steer('And test it.')
  requestTurn.hitLimit(5 * HOUR_MS)
  await idleChat.queue('Say hello.')
  for (const chat of [requestChat, idleChat]) await chat.waitForPhase('deferred')
  expect([requestTurn.steers, (await idleChat.summary()).status]).toEqual([[], 'deferred'])
  await (await createChat('beta')).steer('Another agent is not affected.')
  expect((await takeTurn()).agent).toBe('beta')

  await passWithoutWake(MINUTE_MS, goalChat, requestChat, idleChat)
  await expect.poll(listAlerts).toEqual([expect.stringContaining('Usage limit')])
  await service.crash()
  // The crash interrupted the other agent's turn.
  const resumedTurn = await takeTurn()
  resumedTurn.end()
  expect([resumedTurn.agent, await goalChat.getWakeStatus()]).toEqual(['beta', status])
  await passWithoutWake(resetsAt - service.clock.now() - 1, goalChat, requestChat, idleChat)
  await service.clock.pass(JITTER_MS)
  const prompts = [await takeTurn(), await takeTurn(), await takeTurn()].map(({ text }) => text)
  const patterns = [/Fix the build/, /cut short[^]*And test it/, /^Say hello\.$/]
  expect(prompts).toEqual(expect.arrayContaining(patterns.map((pattern) => expect.stringMatching(pattern))))
  expect(await goalChat.getGoal()).toMatchObject({ status: 'active', turns: 1 })
  expect((await goalChat.getGoal()).activeMs).toBeLessThan(JITTER_MS * 2)
  await service.clock.pass(5 * MINUTE_MS)
  await expect.poll(goalChat.getGoal).toMatchObject({ status: 'paused' })
})

it('consumes no retry, and backs off while the reset time is in the past', async () => {
  const { service, createChat, takeTurn, passWithoutWake } = await startControlledSessions()
  const chat = await createChat()
  await chat.runGoal()
  for (const waitMinutes of [1, 2, 4, 8, 16, 30]) {
    ;(await takeTurn()).hitLimit(-HOUR_MS)
    await chat.waitForPhase('deferred')
    await passWithoutWake(waitMinutes * MINUTE_MS - 1, chat)
    await service.clock.pass(JITTER_MS)
  }
  await takeTurn()
  expect(await chat.getGoal()).toMatchObject({ status: 'active', turns: 1 })
})

it('applies Pause retries to a failed and to a waiting chat, and Retry does not precede the reset', async () => {
  const { service, createChat, takeTurn, passWithoutWake } = await startControlledSessions()
  const [failedChat, waitingChat] = [await createChat(), await createChat()]
  await failedChat.runGoal({ timeBudgetMinutes: 5 })
  ;(await takeTurn()).hitLimit(HOUR_MS)
  await failedChat.waitForPhase('deferred')
  await waitingChat.steer('Say hello.')
  for (const chat of [failedChat, waitingChat])
    expect(await chat.act('wake.pause')).toMatchObject({ phase: 'attention' })
  expect(await waitingChat.act('wake.retry')).toMatchObject({ phase: 'deferred' })
  await waitingChat.act('wake.pause')
  await passWithoutWake(24 * HOUR_MS, failedChat, waitingChat)
  await failedChat.act('wake.retry')
  expect((await takeTurn()).text).toContain('Fix the build.')
  await service.clock.pass(MINUTE_MS)
  expect(await failedChat.getGoal()).toMatchObject({ status: 'active', activeMs: MINUTE_MS })
})

it.for([
  ['automaticRetries', 'attention'],
  ['enabled', 'off'],
])('does not resume with automation.%s off', async ([key, phase]) => {
  const { service, createChat, takeTurn, passWithoutWake } = await startControlledSessions()
  const chat = await createChat()
  await chat.steer('Build it.')
  ;(await takeTurn()).hitLimit(HOUR_MS)
  await chat.waitForPhase('deferred')
  await service.act('settings.set', { key: `agentChat.automation.${key}`, value: false })
  await chat.waitForPhase(phase)
  await passWithoutWake(2 * HOUR_MS, chat)
})

it('needs the owner without a usable reset time, and for one that is weeks away', async () => {
  const { service, createChat, takeTurn, passWithoutWake } = await startControlledSessions()
  const [chat, otherChat] = [await createChat(), await createChat()]
  await chat.runGoal({ turnBudget: 1, timeBudgetMinutes: 5 })
  for (const waitMs of [undefined, NaN, 1e18]) {
    ;(await takeTurn()).hitLimit(waitMs)
    expect((await chat.waitForPhase('attention')).error).toContain('Alpha has reached its usage limit.')
    await passWithoutWake(24 * HOUR_MS, chat)
    await chat.act('wake.retry')
  }
  ;(await takeTurn()).hitLimit(21 * 24 * HOUR_MS)
  expect((await chat.waitForPhase('deferred')).error).toMatch(/until \d+ Jan.*choose another agent/)
  expect((await chat.summary()).status).toBe('needs_owner')

  await otherChat.steer('Say hello.')
  await otherChat.waitForPhase('deferred')
  await chat.act('wake.endDeferral')
  await Promise.all([await takeTurn(), await takeTurn()].map((turn) => turn.call('goal_read')))
  expect(await service.act('usage.listActiveLimits')).toEqual({ limits: [] })
  await expect(chat.act('wake.endDeferral')).rejects.toMatchObject({ code: 'no_wake_error' })
})

it("holds a goal's turns within the reserve, and never the owner's own", async () => {
  const { service, createChat, takeTurn, passWithoutWake } = await startControlledSessions({
    goals: { reservePercent: 20 },
  })
  const chat = await createChat()
  const resetsAt = service.clock.now() + HOUR_MS
  async function endTurnAt(usedPercent) {
    const turn = await takeTurn()
    turn.emit({ type: 'limits', limits: [{ window: '5 hours', usedPercent, resetsAt }] })
    turn.emit({ type: 'item', item: { id: `${usedPercent}`, kind: 'command', title: 'make' } })
    turn.end()
    return turn.text
  }
  await chat.runGoal({ timeBudgetMinutes: 5 })
  await endTurnAt(79)
  await endTurnAt(80)
  expect(await chat.waitForPhase('deferred')).toMatchObject({ deferredBy: 'usage-reserve', until: resetsAt })
  await chat.steer('How far are you?')
  expect(await endTurnAt(85)).toContain('How far are you?')
  await chat.waitForPhase('deferred')
  await chat.act('wake.endDeferral')
  await endTurnAt(90)
  await chat.waitForPhase('deferred')
  await passWithoutWake(HOUR_MS - 1, chat)
  await service.clock.pass(1)
  expect((await takeTurn()).text).toContain('Fix the build.')
})

it('keeps a queued goal queued within the reserve, but sends a queued message', async () => {
  const { service, createChat, takeTurn, passWithoutWake } = await startControlledSessions({
    goals: { reservePercent: 20 },
  })
  const chat = await createChat()
  await chat.runGoal()
  const turn = await takeTurn()
  await chat.queue('Summarize it.')
  for (const id of ['second', 'third']) await chat.act('goal.enqueue', { id, markdown: `The ${id} goal` })
  const resetsAt = service.clock.now() + HOUR_MS
  turn.emit({ type: 'limits', limits: [{ window: '5 hours', usedPercent: 80, resetsAt }] })
  await turn.finishGoal()
  const messageTurn = await takeTurn()
  expect(messageTurn.text).toContain('Summarize it.')
  messageTurn.end()
  expect(await chat.waitForPhase('deferred')).toMatchObject({ deferredBy: 'usage-reserve', until: resetsAt })
  expect(await chat.queued()).toEqual(['The second goal', 'The third goal'])

  await chat.act('wake.endDeferral')
  await (await takeTurn()).finishGoal()
  await chat.waitForPhase('deferred')
  await passWithoutWake(HOUR_MS - 1, chat)
  await service.clock.pass(1)
  expect((await takeTurn()).text).toContain('The third goal')
})
