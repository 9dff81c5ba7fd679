import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { definePlugin } from '../../../kernel/index.ts'
import { loadKernel } from '../../../plugins/lib/host/load-kernel.ts'
import clockPlugin from '../../../plugins/platform/clock/index.ts'
import { Clock, ClockJumped, Db } from '../../../plugins/contracts/index.ts'
import { createTempDirectory } from '../../support/directories.js'
import { createTestLog } from '../../support/log.js'
import { startReceiver } from '../../support/receiver.js'
import { startSilentChat, startWithDriver, createUnsentOutcome } from '../../support/scripted-driver.js'

const HOUR_MS = 3600_000
const JUMPS = [
  ['system sleep', 9 * HOUR_MS],
  ['a clock set back', -9 * HOUR_MS],
]

describe('the real clock', () => {
  async function startClock() {
    vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] })
    onTestFinished(() => void vi.useRealTimers())
    const events = []
    const listener = definePlugin({
      name: 'listener',
      setup: (ctx) => ctx.on(ClockJumped, ({ ms }) => events.push(ms)),
    })
    const kernel = await loadKernel({
      home: createTempDirectory(),
      plugins: [clockPlugin, listener],
      log: createTestLog().log,
    })
    await kernel.start()
    onTestFinished(() => kernel.stop())
    return { clock: await kernel.use(Clock), events }
  }

  it.each(JUMPS)(
    'returns the old time until it has reported %s, and reports it before any timer fires',
    async (_, jumpMs) => {
      const { clock, events } = await startClock()
      const startTime = clock.now()
      clock.after(10, () => events.push('timer'))
      vi.setSystemTime(startTime + jumpMs)
      expect(clock.now()).toBe(startTime)
      vi.advanceTimersByTime(10)
      expect(events).toEqual([jumpMs + 10, 'timer'])
      expect(clock.now()).toBe(Date.now())
    },
  )

  it('detects a jump with no timer due, and ignores an idle hour and a small correction', async () => {
    const { events } = await startClock()
    vi.advanceTimersByTime(HOUR_MS)
    vi.setSystemTime(Date.now() + 5000)
    vi.advanceTimersByTime(1000)
    expect(events).toEqual([])
    vi.setSystemTime(Date.now() + HOUR_MS)
    vi.advanceTimersByTime(1000)
    expect(events).toEqual([HOUR_MS + 1000])
  })
})

describe.each(JUMPS)('%s', (_, jumpMs) => {
  it("neither consumes nor extends a goal's time budget", async () => {
    const { service, pass } = await startWithDriver({ config: { goals: { timeBudgetMinutes: 10 } } })
    const chat = await service.openChat('On it.')
    await chat.act('goal.set', { markdown: 'Ship it' })
    await chat.act('goal.run')
    await pass(240)
    service.clock.jump(jumpMs)
    await pass(359)
    expect(await chat.act('goal.get')).toMatchObject({ status: 'active', activeMs: 599_000 })
    await pass(1)
    expect(await chat.act('goal.get')).toMatchObject({ status: 'paused', activeMs: 600_000 })
  })

  it('preserves the remaining response timeout of an agent that was just prompted', async () => {
    const { service, driver, pass, chat } = await startSilentChat()
    await chat.steer('Hello?')
    await pass(100)
    service.clock.jump(jumpMs)
    await pass(139)
    expect(await chat.status()).toMatchObject({ phase: 'sent' })
    expect(await chat.texts()).toEqual(['Hello?'])
    await pass(1)
    expect(await chat.status()).toMatchObject({ phase: 'attention' })
    expect(driver.wakes).toHaveLength(1)
  })

  it.each([
    ['a retry', createUnsentOutcome('failed', { retryAfterMs: 600_000 })],
    ['a cooldown', createUnsentOutcome('cooldown', { retryAfterMs: 600_000 })],
  ])('does not delay %s', async (_name, outcome) => {
    const { service, driver, pass, chat } = await startSilentChat()
    driver.script.push(outcome)
    await chat.steer('Hello?')
    await pass(100)
    service.clock.jump(jumpMs)
    await pass(jumpMs > 0 ? 60 : 499)
    expect(driver.wakes).toHaveLength(jumpMs > 0 ? 2 : 1)
    await pass(1)
    expect(driver.wakes).toHaveLength(2)
  })

  it('preserves the retry schedule of a failed alert', async () => {
    const receiver = Object.assign(await startReceiver(), { status: 500 })
    const { service, pass } = await startWithDriver({
      config: { agentChat: { notifications: { urls: [receiver.url] } } },
    })
    const selectOutbox = (await service.kernel.use(Db)).prepare('SELECT failures FROM notification_outbox')
    const chat = await service.openChat('Which one?')
    await chat.call('chat_write', { message: 'Which one?', question: true })
    await pass(2)
    await expect.poll(() => selectOutbox.all()).toEqual([{ failures: 1 }])
    receiver.status = 200
    service.clock.jump(jumpMs)
    await pass(10)
    await expect.poll(() => receiver.alerts).toHaveLength(1)
  })
})

describe('after system sleep', () => {
  it('agents get a minute to call again, and only those that do not are woken, once', async () => {
    const { service, driver, pass, pairedChat } = await startWithDriver()
    const reconnectedChat = await pairedChat()
    const offlineChats = [await pairedChat(), await pairedChat()]
    for (const chat of [reconnectedChat, ...offlineChats]) await chat.runGoal()
    service.clock.jump(9 * HOUR_MS)
    await pass(59)
    expect(driver.wakes).toEqual([])
    expect(await reconnectedChat.summary()).toMatchObject({ presence: 'offline' })
    await reconnectedChat.call('chat_write', { message: 'Still at it.' })
    await pass(120)
    expect(driver.wakes.map(({ chatId }) => chatId).sort()).toEqual(offlineChats.map(({ chatId }) => chatId).sort())
  })

  it('the owner gets one alert for all the agents that stay offline, and none for one that had no work', async () => {
    const receiver = await startReceiver()
    const notifications = { urls: [receiver.url], events: { messages: false } }
    const { service, pass } = await startWithDriver({ config: { agentChat: { notifications } } })
    const reconnectedChat = await service.openChat('Back')
    const idleChat = await service.openChat()
    for (const greeting of ['One', 'Two', 'Three']) await service.openChat(greeting)
    await pass(100)
    service.clock.jump(9 * HOUR_MS)
    await pass(30)
    await reconnectedChat.call('chat_read')
    await idleChat.steer('Good morning')
    await pass(32)
    await expect
      .poll(() => receiver.alerts)
      .toMatchObject([{ title: expect.stringMatching(/^Agent offline.*\(\+2\)$/) }])
  })

  it('a file that was attached before it can still be sent', async () => {
    const { service, pass } = await startWithDriver()
    const chat = await service.openChat('On it.')
    const file = await chat.upload('notes.txt', 'Notes')
    await pass(3500)
    service.clock.jump(72 * HOUR_MS)
    await pass(1800)
    expect(await chat.sendFiles('Here', [file])).toMatchObject({ state: 'saved' })
  })
})

it.each(['runs', 'is down'])(
  'a clock set back while the service %s keeps no silent agent online',
  async (serviceState) => {
    const { service, driver, pass, pairedChat } = await startWithDriver({
      config: { goals: { timeBudgetMinutes: 10 } },
    })
    const chat = await pairedChat()
    await chat.runGoal()
    if (serviceState === 'is down') await service.stop()
    service.clock.jump(-9 * HOUR_MS)
    if (serviceState === 'is down') await service.start()
    await pass(300)
    expect(await chat.summary()).toMatchObject({ presence: 'offline' })
    expect(driver.wakes).toHaveLength(1)
    await pass(300)
    expect(await chat.act('goal.get')).toMatchObject({ status: 'paused' })
  },
)
