import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { applyJitter } from '../../../plugins/core/retries/policy.ts'
import { startSilentChat, createUnsentOutcome } from '../../support/scripted-driver.js'
import { createWorkToolPlugin } from '../../support/work-tool.js'

const NO_JITTER = { agentChat: { automation: { retryTimings: { jitterPercent: 0 } } } }
const getWakeIntervalsSeconds = ({ wakes }) => wakes.slice(1).map(({ at }, index) => (at - wakes[index].at) / 1000)
const ACCESS_DELAYS_SECONDS = [180, 300, 600, 1200, 1800, 3600]

async function startWithFailingDriver(
  reason = 'failed',
  options = { config: NO_JITTER, plugins: [createWorkToolPlugin()] },
) {
  const fixture = await startSilentChat(options)
  fixture.driver.script.push(...Array(20).fill(createUnsentOutcome(reason)))
  return fixture
}

it.each([
  ['sign_in', ACCESS_DELAYS_SECONDS],
  ['conversation_access', ACCESS_DELAYS_SECONDS],
  ['editor', ACCESS_DELAYS_SECONDS],
  ['rate_limited', ACCESS_DELAYS_SECONDS],
  ['failed', [30, 60, 120, 240, 480]],
  ['needs_owner', []],
  ['cancelled', []],
])('retries %s on its schedule, then warns the owner once', async (reason, expectedIntervals) => {
  const { driver, pass, chat } = await startWithFailingDriver(reason)
  await chat.steer('hello')
  await pass(86_400)
  expect(getWakeIntervalsSeconds(driver)).toEqual(expectedIntervals)
  expect(await chat.summary()).toMatchObject({ wake: 'attention', needsOwner: true })
  expect((await chat.messages()).map(({ text }) => text)).toEqual([
    'hello',
    `Could not wake Bot. It failed: ${reason}.`,
  ])
})

it('repeats an unanswered goal prompt without counting another turn', async () => {
  const { driver, pass, chat } = await startSilentChat({ config: NO_JITTER })
  await chat.runGoal()
  await pass(86_400)
  expect(getWakeIntervalsSeconds(driver)).toEqual([240 + 60, 240 + 120, 240 + 240])
  expect(await chat.act('goal.get')).toMatchObject({ status: 'active', turns: 1 })
  expect((await chat.status()).controls).toEqual(['continue', 'dismiss'])
})

it('adds 0 to 10% of jitter, deterministically', async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 86_400 }), fc.string(), (seconds, id) => {
      const delayMs = applyJitter(seconds, 10, id)
      expect([delayMs >= seconds * 1000, delayMs <= seconds * 1100, delayMs]).toEqual([
        true,
        true,
        applyJitter(seconds, 10, id),
      ])
    }),
  )
  expect(applyJitter(60, 10, 'a')).not.toBe(applyJitter(60, 10, 'b'))
})

it('does not count a cooldown as a retry, and persists it across a restart', async () => {
  const { service, driver, pass, chat } = await startWithFailingDriver()
  driver.script.splice(1, 0, createUnsentOutcome('cooldown', { retryAfterMs: 100_000 }))
  await chat.steer('hello')
  await pass(40)
  await service.restart()
  expect((await chat.status()).phase).toBe('cooldown')
  await pass(86_400)
  expect(getWakeIntervalsSeconds(driver)).toEqual([30, 100, 60, 120, 240, 480])
})

it('keeps retries paused across restarts and new messages, until Retry', async () => {
  const { service, driver, pass, chat } = await startWithFailingDriver()
  await chat.steer('hello')
  await pass(1)
  expect(await chat.act('wake.pause')).toMatchObject({ phase: 'attention', error: 'It failed: failed.' })
  await service.crash()
  await chat.steer('more')
  await pass(3600)
  expect(driver.wakes).toHaveLength(1)
  await chat.act('wake.retry')
  await pass(61)
  expect((await chat.history()).map(({ trigger }) => trigger)).toEqual(['automatic', 'owner', 'retry'])
})

it('dismisses only the error, and makes no attempt until there is new input', async () => {
  const { driver, pass, chat } = await startWithFailingDriver()
  await chat.runGoal()
  await chat.steer('hello')
  await pass(1)
  expect((await chat.act('wake.dismiss')).error).toBeUndefined()
  const attemptCount = driver.wakes.length
  await pass(3600)
  expect([driver.wakes.length, await chat.receipts(), (await chat.act('goal.get')).status]).toEqual([
    attemptCount,
    ['saved'],
    'active',
  ])
  driver.script.length = 0
  await chat.steer('more')
  await pass()
  expect(driver.wakes.at(-1).prompt).toMatch(/hello[^]*more/)
})

it('applies automaticRetries without a restart, and still allows first and manual attempts', async () => {
  const { service, driver, pass, chat } = await startWithFailingDriver()
  const setAutomaticRetries = (value) =>
    service.act('settings.set', { key: 'agentChat.automation.automaticRetries', value })
  await chat.steer('hello')
  await pass(1)
  await setAutomaticRetries(false)
  await pass(3600)
  await chat.act('wake.retry')
  await pass(3600)
  await chat.steer('more')
  await pass(10)
  expect(driver.wakes).toHaveLength(3)
  await setAutomaticRetries(true)
  expect((await chat.status()).phase).toBe('retrying')
})

it('clears a goal wake error on agent activity, even with no retries left, but not a message wake error', async () => {
  const { driver, pass, chat } = await startWithFailingDriver('needs_owner')
  await chat.runGoal()
  await pass(1)
  await chat.call('build')
  expect((await chat.status()).error).toBeUndefined()

  await chat.steer('hello')
  await pass(241)
  await chat.call('build')
  expect([(await chat.status()).error, await chat.receipts(), driver.wakes.length]).toEqual([
    'It failed: needs_owner.',
    ['saved'],
    2,
  ])
})

it('rejects an inapplicable control with an error that includes the wake status', async () => {
  const { chat } = await startSilentChat()
  for (const name of ['wake.retry', 'wake.pause', 'wake.dismiss']) {
    await expect(chat.act(name)).rejects.toThrow(/There is nothing to .* A message or a goal wakes Bot/)
  }
})

it('works without the retries and goals plugins, and counts outcomes', async () => {
  const { service, driver, pass, chat } = await startWithFailingDriver('failed', {
    config: { plugins: { retries: false, goals: false } },
  })
  await chat.steer('hello')
  await pass(3600)
  expect([driver.wakes.length, (await chat.status()).phase, service.logged]).toEqual([1, 'attention', []])
  expect((await service.act('statistics.get')).wakes).toContainEqual({ state: 'unsent', reason: 'failed', count: 1 })
})

it('prompts about an unacknowledged message when another is queued after a Dismiss', async () => {
  const { driver, pass, chat } = await startSilentChat()
  await chat.steer('hello')
  await pass(600)
  await chat.act('wake.dismiss')
  await chat.queue('next')
  await pass(1)
  expect(driver.wakes[1].prompt).toContain('not confirmed seq 1')
  expect(await chat.queued()).toEqual(['next'])
})

it('stops after three approvals that are followed by no activity', async () => {
  const { driver, pass, chat } = await startSilentChat()
  driver.script.push(...Array(9).fill({ kind: 'approved' }))
  await chat.runGoal()
  await pass(86_400)
  expect([driver.wakes.length, (await chat.status()).phase]).toEqual([3, 'attention'])
})
