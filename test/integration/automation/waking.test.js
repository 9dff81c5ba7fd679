import { describe, expect, it } from 'vitest'
import { Presence } from '../../../plugins/contracts/index.ts'
import { getTexts } from '../../support/clients.js'
import { answerWakes, startSilentChat, startWithDriver, createUnsentOutcome } from '../../support/scripted-driver.js'
import { createWorkToolPlugin } from '../../support/work-tool.js'

const waitForever = () => new Promise(() => {})

function commitAndHang(wake) {
  wake.commit()
  return waitForever()
}

function commitAndAccept(wake) {
  wake.commit()
  return { kind: 'accepted' }
}

describe('eligibility', () => {
  it('wakes after four minutes of inactivity, measured from the last tool call', async () => {
    const { service, driver, pass, pairedChat } = await startWithDriver({ plugins: [createWorkToolPlugin()] })
    const chat = await pairedChat()
    await chat.steer('hello')
    await pass(200)
    await chat.call('build')
    await pass(239)
    expect(driver.wakes).toEqual([])
    expect(await chat.status()).toMatchObject({ phase: 'active', until: service.clock.now() + 1000 })
    await pass(1)
    expect(driver.wakes[0].prompt).toContain('seq 1:\n\nhello')
    expect(await chat.receipts()).toEqual(['delivered'])
  })

  it('reports the wake time at once if the agent has ended its turn', async () => {
    const { pass, pairedChat } = await startWithDriver()
    const chat = await pairedChat()
    const { result } = await chat.listen('turn_completed')
    await pass(55)
    await result
    await chat.steer('hello')
    const { status, presence, lastSeenAt } = await chat.summary()
    expect([status, presence]).toEqual(['not_listening', 'online'])
    expect(await chat.status()).toMatchObject({ phase: 'active', until: lastSeenAt + 240_000 })
    await chat.call('chat_read')
    expect((await chat.status()).until).toBeUndefined()
  })

  it('does not wake an agent while a tool call is in progress', async () => {
    const toolResult = Promise.withResolvers()
    let hasStarted = false
    const slowToolPlugin = createWorkToolPlugin(() => {
      hasStarted = true
      return toolResult.promise
    })
    const { driver, pass, chat } = await startSilentChat({ plugins: [slowToolPlugin] })
    const buildCall = chat.call('build')
    await expect.poll(() => hasStarted).toBe(true)
    await chat.runGoal()
    await pass(3600)
    expect(driver.wakes).toEqual([])
    toolResult.resolve({})
    await buildCall
    await pass(240)
    expect(driver.wakes).toHaveLength(1)
  })

  it.each(['goal.get', 'goal.pause', 'chat.stop'])(
    'treats Resume as the answer to a blocked agent, after %s',
    async (action) => {
      const { driver, pass, pairedChat } = await startWithDriver()
      const chat = await pairedChat()
      const { revision } = await chat.runGoal()
      await chat.call('chat_write', { message: 'Can you add the key?', question: true })
      await chat.call('goal_finish', { expectedRevision: revision, status: 'blocked', reason: 'No key.' })
      await chat.act(action)
      await pass(3600)
      await chat.act('goal.run')
      await pass()
      expect(driver.wakes).toMatchObject([{ prompt: expect.stringContaining('Ship it') }])
    },
  )

  it('does not retry a goal because a message is queued behind it', async () => {
    const { driver, pass, chat } = await startSilentChat()
    await chat.runGoal()
    await pass(7200)
    await chat.queue('later')
    await pass(7200)
    expect([driver.wakes.length, (await chat.status()).phase]).toEqual([4, 'attention'])
  })

  it('does not wake an agent for its goal while its question is open', async () => {
    const { driver, pass, pairedChat } = await startWithDriver()
    const chat = await pairedChat()
    await chat.runGoal()
    await chat.call('chat_write', { message: 'Which one?', question: true })
    await pass(3600)
    expect(await chat.status()).toMatchObject({ phase: 'resting', text: 'Your answer wakes Bot.' })
    await chat.queue('The first')
    await pass()
    expect(driver.wakes.map(({ prompt }) => prompt)).toEqual([
      expect.stringMatching(/The first[^]*revision 2[^]*Ship it/),
    ])
  })

  it('releases one queued message with a wake, and none that a goal holds', async () => {
    const { driver, pass, chat } = await startSilentChat()
    await chat.act('goal.set', { markdown: 'Ship it' })
    await chat.queue('first')
    await chat.queue('second')
    await pass(600)
    expect(driver.wakes).toEqual([])
    await chat.act('goal.clear')
    await pass()
    expect(driver.wakes[0].prompt).toContain('first')
    expect(driver.wakes[0].prompt).not.toContain('second')
    expect(await chat.queued()).toEqual(['second'])
  })

  it('refers to chat_read beyond 8,000 characters, and preserves message order', async () => {
    const { driver, pass, pairedChat } = await startWithDriver()
    const chat = await pairedChat()
    for (const text of ['short', 'x'.repeat(8000), 'last']) await chat.steer(text)
    await pass(240)
    expect(driver.wakes[0].prompt).toMatch(/short\n\nMore is unread: call chat_read with seen 1/)
    expect(getTexts(await chat.call('chat_read', { seen: 1 }))).toEqual(['x'.repeat(8000), 'last'])
  })

  it('does not wake after Stop, or while automation is disabled', async () => {
    const { service, driver, pass, chat } = await startSilentChat()
    driver.setStatus({ state: 'unavailable', message: 'Sign in first.' })
    await chat.steer('hello')
    expect(await chat.status()).toMatchObject({ phase: 'unavailable', text: 'Sign in first.' })
    await chat.act('chat.stop')
    driver.setStatus({ state: 'ready' })
    await service.act('settings.set', { key: 'agentChat.automation.enabled', value: false })
    await chat.act('chat.resume')
    await pass(600)
    expect([driver.wakes, (await chat.status()).phase]).toEqual([[], 'off'])
    await service.act('settings.set', { key: 'agentChat.automation.enabled' })
    await pass()
    expect(driver.wakes).toHaveLength(1)
  })

  it('dispatches one wake at a time to a driver, in FIFO order', async () => {
    const { driver, pass, pairedChat } = await startWithDriver()
    const chats = [await pairedChat(), await pairedChat(), await pairedChat()]
    await pass(240)
    let finishWake
    driver.script.push(
      (wake) =>
        new Promise((resolve) => {
          finishWake = () => resolve(commitAndAccept(wake))
        }),
    )
    for (const index of [1, 2, 0]) await chats[index].steer('hello')
    await pass(5)
    expect(await Promise.all(chats.map(async (chat) => (await chat.status()).phase))).toEqual([
      'queued',
      'preparing',
      'queued',
    ])
    finishWake()
    await pass()
    expect(driver.wakes.map(({ chatId }) => chatId)).toEqual([1, 2, 0].map((index) => chats[index].chatId))
  })
})

describe('outcomes', () => {
  it('resends a message only if the outcome is unsent', async () => {
    const { driver, pass, chat } = await startSilentChat()
    driver.script.push(createUnsentOutcome('failed'), { kind: 'uncertain', message: 'No acknowledgement.' })
    await chat.steer('hello')
    await pass(1)
    expect(await chat.receipts()).toEqual(['saved'])
    await pass(86_400)
    expect((await chat.history()).map(({ state, seqs }) => [state, seqs])).toEqual([
      ['unsent', [1]],
      ['uncertain', [1]],
    ])
    expect(await chat.status()).toMatchObject({
      phase: 'attention',
      error: 'No acknowledgement.',
      controls: ['continue', 'dismiss'],
    })

    await chat.act('wake.retry')
    await pass()
    expect(driver.wakes[2].prompt).toContain('not confirmed seq 1')
    expect(driver.wakes[2].prompt).not.toContain('hello')
  })

  it('resolves an uncertain wake when the agent acknowledges the message', async () => {
    const { driver, pass, chat } = await startSilentChat({ plugins: [createWorkToolPlugin()] })
    driver.script.push({ kind: 'uncertain', message: 'No acknowledgement.' })
    await chat.steer('hello')
    await pass(1)
    await chat.call('build')
    expect((await chat.status()).error).toBe('No acknowledgement.')
    await chat.call('chat_write', { message: 'Hi', seen: 1 })
    await pass(3600)
    expect([(await chat.status()).phase, driver.wakes.length]).toEqual(['resting', 1])
  })

  it('waits for the grace period after an approval, counting no turn and delivering no message', async () => {
    const { driver, pass, chat } = await startSilentChat()
    driver.script.push({ kind: 'approved' })
    driver.setStatus({ state: 'busy', message: 'Busy.' })
    await chat.runGoal()
    await chat.steer('hello')
    driver.setStatus({ state: 'ready' })
    await pass(179)
    expect([(await chat.status()).phase, await chat.receipts()]).toEqual(['grace', ['saved']])
    await pass(20)
    expect(driver.wakes[1].prompt).toContain('hello')
    expect((await chat.act('goal.get')).turns).toBe(1)
  })

  it('skips the grace period if the agent is active before the driver reports the approval', async () => {
    const { service, driver, pass, chat } = await startSilentChat()
    const presence = await service.kernel.use(Presence)
    driver.script.push(async () => {
      presence.recordNativeToolCall(chat.chatId)
      return { kind: 'approved' }
    })
    await chat.runGoal()
    await pass(1)
    expect((await chat.status()).phase).toBe('active')
  })

  it('times out a hung driver, as unsent before the commit and uncertain after it', async () => {
    const { driver, pass, chat } = await startSilentChat()
    driver.script.push((wake) => {
      setImmediate(() => wake.report('Loading'))
      return waitForever()
    }, commitAndHang)
    await chat.steer('hello')
    await pass(181)
    expect(await chat.status()).toMatchObject({ phase: 'retrying', error: 'The scripted driver stopped responding.' })
    expect(driver.wakes[0].signal.aborted).toBe(true)
    await pass(3600)
    expect((await chat.history()).map(({ state }) => state)).toEqual(['unsent', 'uncertain'])
  })

  it.each([
    ['before', () => waitForever(), ['unsent', 'accepted']],
    ['after', commitAndHang, ['uncertain']],
  ])('recovers automatically from a crash %s the commit', async (_, hangingWake, expectedStates) => {
    const { service, driver, pass, chat } = await startSilentChat()
    driver.script.push(hangingWake)
    await chat.steer('hello')
    await pass(1)
    await service.crash()
    await pass(3600)
    expect(driver.wakes.filter(({ prompt }) => prompt?.includes('hello'))).toHaveLength(1)
    expect((await chat.history()).map(({ state }) => state)).toEqual(expectedStates)
  })

  it('moves the chat to a new conversation when the current one is full', async () => {
    const { driver, pass, chat } = await startSilentChat()
    driver.script.push(createUnsentOutcome('conversation_full'))
    await chat.steer('hello')
    await pass(1)
    expect(driver.wakes[1]).toMatchObject({ isPairing: true, address: undefined })
    expect((await chat.act('chat.view')).details.pairing).toMatchObject({ state: 'unverified', address: 'room:new' })
  })
})

describe('goals', () => {
  it('counts a turn for each continuation, and pauses at the budget', async () => {
    const { driver, pass, chat } = await startSilentChat({
      config: { goals: { turnBudget: 3 } },
      plugins: [createWorkToolPlugin()],
    })
    await chat.runGoal()
    await answerWakes({ chat, pass }, 3, 'build')
    await pass(3600)
    expect(driver.wakes).toHaveLength(3)
    expect(await chat.act('goal.get')).toMatchObject({ status: 'paused', turns: 3 })
  })

  it('sends no prompt for a goal that is paused while the driver prepares', async () => {
    const { driver, pass, chat } = await startSilentChat()
    let resumeDriver
    driver.script.push((wake) => new Promise((resolve) => (resumeDriver = resolve)).then(() => commitAndAccept(wake)))
    await chat.runGoal()
    await pass()
    await chat.act('goal.pause')
    resumeDriver()
    await pass(3600)
    expect(driver.wakes.map(({ prompt }) => prompt)).toEqual([undefined])
    expect([(await chat.status()).phase, await chat.messages()]).toEqual(['resting', []])
  })
})
