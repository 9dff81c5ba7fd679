// An agent that makes no tool call may be reasoning, or blocked on an approval.
import { describe, expect, it } from 'vitest'
import { startSilentChat, startWithDriver, createUnsentOutcome } from '../../support/scripted-driver.js'

const APPROVED = { kind: 'approved' }
const COOLDOWN_OUTCOME = createUnsentOutcome('cooldown', { retryAfterMs: 120_000 })

async function startWorkingAgent(...approvalResults) {
  const fixture = await startWithDriver()
  const chat = await fixture.pairedChat()
  await chat.call('chat_write', { message: 'On it.' })
  fixture.driver.approvalResults.push(...approvalResults)
  return { ...fixture, chat }
}

describe('approval polling with no wake due', () => {
  it('approves after the inactivity timeout, and sends no prompt', async () => {
    const { driver, pass, chat } = await startWorkingAgent(APPROVED)
    await pass(239)
    expect(driver.approvalResults).toHaveLength(1)
    await pass(1)
    expect(await chat.status()).toMatchObject({ phase: 'grace' })
    await chat.call('chat_write', { message: 'Thanks.' })
    expect(await chat.status()).toMatchObject({ phase: 'active' })
    await pass(7200)
    expect([await chat.history(), driver.wakes]).toMatchObject([[{ purpose: 'resume', state: 'approved' }], []])
  })

  it('approves a request that blocks the first call after a wake, and does not resend the message', async () => {
    const { driver, pass, chat } = await startSilentChat()
    await chat.steer('hello')
    driver.approvalResults.push(APPROVED)
    await pass(120)
    expect(await chat.status()).toMatchObject({ phase: 'grace' })
    await chat.call('chat_write', { message: 'Hello.', seen: 1 })
    expect(await chat.texts()).toEqual(['hello', 'Hello.'])
    expect([await chat.receipts(), driver.wakes.length]).toEqual([['acknowledged'], 1])
  })

  it('repeats after a cooldown or a failure, and stops after a poll that finds nothing', async () => {
    const { driver, pass, chat } = await startWorkingAgent(
      COOLDOWN_OUTCOME,
      createUnsentOutcome('sign_in'),
      undefined,
      APPROVED,
    )
    await pass(240 + 119)
    expect(driver.approvalResults).toHaveLength(3)
    await pass(180)
    expect(driver.approvalResults).toHaveLength(2)
    await pass(3000)
    expect([driver.approvalResults, await chat.history()]).toEqual([[APPROVED], []])
  })

  it.each([
    ['hangs', () => {}],
    ['throws', ({ reject }) => reject(new Error('Broken.'))],
  ])('repeats after a poll that %s', async (_, settle) => {
    const pollResult = Promise.withResolvers()
    const { pass, chat } = await startWorkingAgent(pollResult.promise, APPROVED)
    await pass(241)
    settle(pollResult)
    await pass(3000)
    expect(await chat.history()).toContainEqual(expect.objectContaining({ state: 'approved' }))
  })

  it('does not undo a Stop that arrives during the poll', async () => {
    const pollResult = Promise.withResolvers()
    const { driver, pass, chat } = await startWorkingAgent(pollResult.promise)
    await pass(241)
    await chat.act('chat.stop')
    pollResult.resolve(APPROVED)
    await chat.act('chat.resume')
    await pass(1000)
    expect([(await chat.history()).length, driver.wakes]).toEqual([1, []])
  })

  it.each([
    [2, 1],
    [25, 0],
  ])('after a system sleep of %i hours polls %i times', async (hours, expectedPollCount) => {
    const { service, pass, chat } = await startWorkingAgent(APPROVED)
    service.clock.jump(hours * 3600_000)
    await pass(10)
    expect(await chat.history()).toHaveLength(expectedPollCount)
  })

  it('posts one warning if only the owner can approve', async () => {
    const { service, driver, pass, chat } = await startWorkingAgent(
      createUnsentOutcome('needs_owner'),
      createUnsentOutcome('needs_owner'),
    )
    await pass(300)
    await service.restart()
    await pass(300)
    expect(driver.approvalResults).toEqual([])
    expect((await chat.messages()).slice(1)).toMatchObject([{ role: 'warning', text: 'It failed: needs_owner.' }])
  })

  it('sends a resume prompt, then posts a warning, if the agent stays inactive after the approval', async () => {
    const { driver, pass, chat } = await startWorkingAgent(APPROVED)
    await pass(3000)
    expect(driver.wakes).toMatchObject([{ isPatient: true, prompt: expect.stringContaining('cut short') }])
    expect((await chat.messages()).at(-1)).toMatchObject({ role: 'warning' })
  })

  it('approves at most three times for an agent that stays inactive', async () => {
    const { driver, pass, chat } = await startWorkingAgent(...Array(5).fill(APPROVED))
    driver.script.push(...Array(5).fill(async () => APPROVED))
    await pass(7200)
    expect([(await chat.history()).length, (await chat.status()).phase]).toEqual([3, 'attention'])
  })

  it('waits until the driver is ready', async () => {
    const { driver, pass, chat } = await startWorkingAgent(APPROVED)
    driver.setStatus({ state: 'busy', message: 'Starting.' })
    await pass(300)
    expect(await chat.history()).toEqual([])
    driver.setStatus({ state: 'ready' })
    await pass()
    expect(await chat.history()).toHaveLength(1)
  })

  it.each([
    ['Stop', (chat) => chat.act('chat.stop')],
    ['Stop and Resume', (chat) => chat.act('chat.stop').then(() => chat.act('chat.resume'))],
    ['a completion', (chat) => chat.listen('turn_completed')],
    ['a question', (chat) => chat.call('chat_write', { message: 'Which?', question: true })],
  ])('does not run after %s', async (_, endTurn) => {
    const { driver, pass, chat } = await startWorkingAgent(APPROVED)
    await endTurn(chat)
    await pass(3000)
    expect(driver.approvalResults).toEqual([APPROVED])
  })
})

describe('the next queued message', () => {
  const acceptUnlessDeferrable = async (wake) => {
    if (wake.isPatient) return COOLDOWN_OUTCOME
    wake.commit()
    return { kind: 'accepted' }
  }

  async function startWithQueuedMessage() {
    const fixture = await startWorkingAgent()
    fixture.driver.script.push(...Array(40).fill(acceptUnlessDeferrable))
    await fixture.chat.queue('next')
    return fixture
  }

  it('stays queued while the response is in progress, for up to an hour', async () => {
    const { pass, chat } = await startWithQueuedMessage()
    await pass(3599)
    expect([await chat.queued(), (await chat.status()).phase]).toEqual([['next'], 'cooldown'])
    await pass(121)
    expect(await chat.queued()).toEqual([])
  })

  it.each([[['wake.retry']], [['chat.stop', 'chat.resume']]])('is sent immediately after %s', async (actions) => {
    const { driver, pass, chat } = await startWithQueuedMessage()
    await pass(240)
    for (const action of actions) await chat.act(action)
    await pass()
    expect(driver.wakes.at(-1).prompt).toContain('next')
  })

  it('does not delay a steer', async () => {
    const { driver, pass, chat } = await startWithQueuedMessage()
    await pass(240)
    await chat.steer('urgent')
    await pass()
    expect([driver.wakes.at(-1).prompt, await chat.queued()]).toEqual([expect.stringContaining('urgent'), ['next']])
  })
})
