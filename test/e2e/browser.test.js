import { expect, it } from 'vitest'
import { createPairedChat, startServiceWithMock, SLOW_POLL_OPTIONS } from './companion/built-service.js'
import { useBrowser } from '../support/browser.js'
import { followPrompt } from '../support/mock-chatgpt/index.js'

const openPage = useBrowser()

it('is set up, and runs a new chat, a goal, an approval, a handoff and a pairing, all from the app', async () => {
  const { site, service } = await startServiceWithMock({}, { connectorName: undefined, idleAfterSeconds: 2 })
  const { record } = site
  const { origin, token } = service.owner()
  const owner = await openPage(`${origin}/settings/browser#${token}`)
  const { page, button, expectVisibleText } = owner

  await expectVisibleText('tested against a mock only')
  await button('Install').click()
  await button('Sign in').click()
  await expectVisibleText('Running, signed in')
  await button('Refresh models').click()
  await expectVisibleText('Models: GPT-6, GPT-5.6 Sol, GPT-5.5')

  let continuationCount = 0
  site.agent = async (turn) => {
    const { prompt, call, conversation } = turn
    if (!prompt.includes('is active and not yet finished')) return followPrompt(turn)
    const step = ++continuationCount
    if (step === 2) {
      await call('chat_write', { message: 'This one needs an approval.' })
      conversation.revokeApproval()
    }
    await call('chat_write', { message: `Step ${step} is done.` })
    if (step === 3)
      await call('goal_finish', { expectedRevision: (await call('goal_read', {})).revision, status: 'completed' })
    return 'Done.'
  }
  await button('New chat').click()
  await page.getByRole('combobox', { name: 'Agent' }).selectOption('ChatGPT')
  await page.getByRole('dialog').getByLabel('Connector name').fill('Backchannel')
  await page.getByRole('combobox', { name: 'Model' }).selectOption('GPT-5.5')
  await page.getByRole('combobox', { name: 'Effort' }).selectOption('High')
  await page.getByLabel('Goal (optional)').fill('Take three steps')
  await button('Start the goal').click()
  await expectVisibleText('Step 3 is done.')
  await expectVisibleText('Goal completed')
  const expectedPrompt = {
    conversationId: site.conversations[0].id,
    model: 'GPT-5.5',
    effort: 'High',
    mention: 'Backchannel',
  }
  expect(record.prompts).toMatchObject([expectedPrompt, expectedPrompt, expectedPrompt, expectedPrompt])
  expect(record.approvals.map(({ choice }) => choice)).toEqual(['conversation', 'conversation'])

  const receivedPrompts = []
  site.agent = async (turn) => {
    await followPrompt(turn)
    receivedPrompts.push([turn.conversation.id, turn.prompt + JSON.stringify(record.calls.at(-1).result)])
    await turn.call('chat_write', {
      message: `Conversation ${site.conversations.indexOf(turn.conversation) + 1} here.`,
    })
    await turn.call('turn_completed', {})
  }
  await site.conversations[0].set({ notice: 'length-limit' })
  await owner.type('One more thing', 'Control+Enter')
  await expectVisibleText('Conversation 2 here.')
  expect(receivedPrompts[0]).toEqual([site.conversations[1].id, expect.stringContaining('One more thing')])

  await owner.choose('Continue in a new conversation')
  const [continuationToken] = /[\da-f]{32}/.exec(await page.locator('.paste code').innerText())
  const thirdConversation = site.addConversation({ inProject: true })
  await thirdConversation.call('continue_task', { continuationToken })
  await expectVisibleText('has taken over')
  await page.keyboard.press('Escape')
  await button('Pairing').click()
  await page.getByLabel('Address of its conversation').fill(thirdConversation.url)
  await button('Pair').click()
  await expectVisibleText('Conversation 3 here.')
  expect([record.errors, record.prompts.length]).toEqual([[], 6])
})

it('applies the matching retry backoff to each kind of failure', async () => {
  const shortDelays = Array(8).fill(1000)
  const longDelays = Array(8).fill(5000)
  const retryTimings = { actionDelaysSeconds: shortDelays, chatgptAccessDelaysSeconds: longDelays, jitterPercent: 0 }
  const { site, service } = await startServiceWithMock({ approvals: false }, { retryTimings })
  await service.act('browser.install')
  const chat = await createPairedChat(service, site)
  await chat.act('pairing.update', { model: 'gpt-5.5' })
  const getLatestWake = async () => (await chat.act('wake.history')).wakes[0]

  for (const [index, [switches, outcome, expectedDelayKiloseconds]] of [
    [{ pickerFault: 'ignores' }, { reason: 'failed' }, 1],
    [{ pickerFault: null, insertion: 'truncate', truncateAt: 40 }, { reason: 'editor' }, 5],
    [{ insertion: 'ok', session: 'empty', load: 'unavailable' }, { reason: 'sign_in' }, 5],
    [{ session: 'ok' }, { reason: 'conversation_access' }, 5],
    [{ load: 'challenge' }, { reason: 'needs_owner' }],
    [{ load: 'ok', send: 'dropped' }, { state: 'uncertain' }],
    [{ load: 'throttled' }, { reason: 'rate_limited' }, 5],
  ].entries()) {
    await site.set(switches)
    await (index === 0 ? chat.steer('Hello') : chat.act('wake.retry'))
    await expect.poll(getLatestWake, SLOW_POLL_OPTIONS).toMatchObject({ number: index + 2, ...outcome })
    const { phase, until } = await chat.act('wake.status')
    const delayKiloseconds = phase === 'retrying' ? Math.round((until - Date.now()) / 1_000_000) : undefined
    expect([outcome, delayKiloseconds]).toEqual([outcome, expectedDelayKiloseconds])
  }
})

it('approves a card that appears during a request, with no message pending', async () => {
  const { site, service } = await startServiceWithMock({ agent: followPrompt })
  await service.act('browser.install')
  const chat = await createPairedChat(service, site)
  site.agent = async ({ call, conversation }) => {
    await call('chat_write', { message: 'On it.', seen: 1 })
    conversation.revokeApproval()
    await call('chat_write', { message: 'Approved, and done.' })
  }
  await chat.steer('Do it')
  await expect.poll(chat.texts, SLOW_POLL_OPTIONS).toContain('Approved, and done.')
  expect(site.record.prompts).toHaveLength(2)
})
