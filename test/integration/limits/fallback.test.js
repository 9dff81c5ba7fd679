import { expect, it } from 'vitest'
import { startControlledSessions } from '../../support/controlled-sessions.js'

const HOUR_MS = 3_600_000

it('hands the goal, its report and its directory to the fallback agent, and no later work', async () => {
  const { service, createChat, takeTurn, passWithoutWake } = await startControlledSessions()
  const chat = await createChat('alpha', { access: 'edit' })
  await expect(chat.runGoal({ fallbackAgent: 'chatgpt' })).rejects.toThrow(/fallbackAgent: "chatgpt".*alpha, beta/)
  await chat.runGoal({ fallbackAgent: 'beta', turnBudget: 1 })
  await chat.queue('Write the release notes.')
  const firstTurn = await takeTurn()
  const report = { requestId: 'r', status: 'Half done', progress: 'The linker is fixed.', nextSteps: 'Run the tests.' }
  expect(await firstTurn.call('rollout_update', report)).not.toHaveProperty('error')
  firstTurn.hitLimit(HOUR_MS)

  const fallbackTurn = await takeTurn()
  expect(fallbackTurn).toMatchObject({ agent: 'beta', access: 'edit', directory: firstTurn.directory })
  expect(fallbackTurn.text).toMatch(/The linker is fixed[^]*is active and not yet finished:\s+Fix the build/)
  expect(fallbackTurn.text).not.toContain('release notes')
  await fallbackTurn.finishGoal()
  await expect.poll(chat.getWakeStatus).toMatchObject({ deferredBy: 'usage-limit' })
  expect(await chat.summary()).toMatchObject({ status: 'deferred', activity: 'idle', queued: 1 })
  await service.crash()
  await passWithoutWake(HOUR_MS - 1, chat)
  await service.clock.pass(2000)
  expect(await takeTurn()).toMatchObject({
    agent: 'alpha',
    access: 'edit',
    text: expect.stringContaining('release notes'),
  })
})

it('waits while both agents are limited, and goes on with the one that resets first', async () => {
  const { service, createChat, takeTurn, passWithoutWake } = await startControlledSessions()
  const chat = await createChat('alpha', { access: 'alpha-only' })
  await chat.runGoal()
  ;(await takeTurn()).hitLimit(2 * HOUR_MS)
  await chat.waitForPhase('deferred')
  await chat.act('goal.set', { markdown: 'Fix the build.', fallbackAgent: 'beta' })
  const fallbackTurn = await takeTurn()
  expect(fallbackTurn).toMatchObject({ agent: 'beta', access: 'own' })
  fallbackTurn.hitLimit(5 * HOUR_MS)
  await chat.waitForPhase('deferred')
  await service.crash()
  await passWithoutWake(2 * HOUR_MS - 1, chat)
  await service.clock.pass(2000)
  const returnedTurn = await takeTurn()
  expect(returnedTurn).toMatchObject({ agent: 'alpha', access: 'alpha-only' })

  returnedTurn.hitLimit(10 * HOUR_MS)
  await chat.waitForPhase('deferred')
  await chat.act('wake.pause')
  await passWithoutWake(24 * HOUR_MS, chat)
  expect(await chat.getGoal()).toMatchObject({ status: 'active', turns: 1 })
})

it('hands off at a limit while the reserve would hold the goal for longer', async () => {
  const { service, createChat, takeTurn } = await startControlledSessions({ goals: { reservePercent: 20 } })
  await (await createChat()).runGoal({ fallbackAgent: 'beta' })
  const turn = await takeTurn()
  const resetsAt = service.clock.now() + 48 * HOUR_MS
  turn.emit({ type: 'limits', limits: [{ window: '7 days', usedPercent: 90, resetsAt }] })
  turn.hitLimit(HOUR_MS)
  expect((await takeTurn()).agent).toBe('beta')
})

it('stays with the fallback agent once the owner has chosen it', async () => {
  const { createChat, takeTurn } = await startControlledSessions()
  const chat = await createChat()
  await chat.runGoal({ fallbackAgent: 'beta' })
  ;(await takeTurn()).hitLimit(HOUR_MS)
  await (await takeTurn()).finishGoal()
  await chat.waitForPhase('resting')
  await chat.act('pairing.start', { agent: 'beta' })
  expect((await takeTurn()).agent).toBe('beta')
})

it('does not start the fallback agent for a goal that was paused after the handoff', async () => {
  const { createChat, takeTurn, passWithoutWake } = await startControlledSessions({
    commandAgents: { beta: { maxRunning: 1 } },
  })
  const [chat, busyChat] = [await createChat(), await createChat('beta')]
  await busyChat.steer('Use the only process slot.')
  const busyTurn = await takeTurn()
  await chat.runGoal({ fallbackAgent: 'beta' })
  ;(await takeTurn()).hitLimit(HOUR_MS)
  await chat.waitForPhase('queued')
  await chat.act('goal.pause')
  busyTurn.end()
  await busyChat.waitForPhase('resting')
  await passWithoutWake(2 * HOUR_MS, chat)
  await chat.act('goal.run')
  expect((await takeTurn()).agent).toBe('beta')
})

it('hands off once if neither agent reports a reset time', async () => {
  const { createChat, takeTurn, passWithoutWake } = await startControlledSessions()
  const chat = await createChat()
  await chat.runGoal({ fallbackAgent: 'beta' })
  ;(await takeTurn()).hitLimit()
  const fallbackTurn = await takeTurn()
  fallbackTurn.hitLimit()
  expect((await chat.waitForPhase('attention')).error).toContain('Beta has reached its usage limit')
  await passWithoutWake(24 * HOUR_MS, chat)
})

it('starts a queued goal on its fallback agent while the chat’s own agent is limited', async () => {
  const { createChat, takeTurn } = await startControlledSessions()
  const chat = await createChat()
  await chat.runGoal({ fallbackAgent: 'beta' })
  await chat.act('goal.enqueue', { id: 'second', markdown: 'Update the docs.', fallbackAgent: 'beta' })
  ;(await takeTurn()).hitLimit(5 * HOUR_MS)
  await (await takeTurn()).finishGoal()
  expect(await takeTurn()).toMatchObject({ agent: 'beta', text: expect.stringContaining('Update the docs.') })

  const otherChat = await createChat()
  await otherChat.act('goal.enqueue', { id: 'first', markdown: 'Fix the tests.', fallbackAgent: 'beta' })
  expect(await takeTurn()).toMatchObject({ agent: 'beta', text: expect.stringContaining('Fix the tests.') })
})

it("does not return to the first agent at its reset while the chat's retries are paused", async () => {
  const { createChat, takeTurn, passWithoutWake } = await startControlledSessions()
  const chat = await createChat('alpha')
  await chat.runGoal({ fallbackAgent: 'beta' })
  ;(await takeTurn()).hitLimit(HOUR_MS)
  ;(await takeTurn()).hitLimit()
  await chat.waitForPhase('attention')
  await chat.act('wake.pause')
  await passWithoutWake(2 * HOUR_MS, chat)
  expect(await chat.getWakeStatus()).toMatchObject({ isPaused: true })
})
