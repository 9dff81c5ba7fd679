// Names such as O#10 are those of reports against steipete/oracle (O) and miuuyy/codex-chatgpt-web (W).
import { describe, expect, it } from 'vitest'
import { startLogin } from '../../../companion/sign-in.ts'
import { PROMPT, matchUnsent, useCompanion } from './harness.js'

const startCompanion = useCompanion()
const ACCEPTED = { kind: 'accepted' }
const UNCERTAIN = { kind: 'uncertain' }

describe('a send', () => {
  it.each([
    { generation: 'new', language: 'en', decoys: true },
    { generation: 'new', language: 'ja', virtualise: 'unmount' },
    { generation: 'old', language: 'en', decoys: true, virtualise: 'duplicate' },
    { generation: 'old', language: 'ja', pill: 'slug', optimistic: false },
  ])('delivers the prompt unchanged, with the mention, and reuses the page: %o', async (switches) => {
    const { site, wakeConversation, record } = await startCompanion(switches)
    const conversation = site.addConversation({ turns: 3, inProject: true })
    expect([await wakeConversation(conversation), await wakeConversation(conversation)]).toEqual([ACCEPTED, ACCEPTED])
    const prompt = { conversationId: conversation.id, mention: 'Backchannel', steered: false, outcome: 'accepted' }
    expect(record.prompts).toMatchObject([prompt, prompt])
    expect(record.prompts[0].text.trim()).toBe(PROMPT)
    expect(record.loads.filter(({ status }) => status === 200)).toHaveLength(1)
    expect(record.clicks.filter(({ name }) => name !== 'picker')).toEqual([])
  })

  it('O#10: confirms a long prompt by its new turn, not by its text', async () => {
    const { site, wakeConversation, record, openConversation, getPage } = await startCompanion({ insertion: 'nbsp' })
    const conversation = await openConversation()
    // Use an unrecognised request path, so that the new turn is the only evidence.
    await site.set({ sendPath: '/renamed' })
    await getPage().route('**/renamed', (route) => route.continue({ url: `${site.origin}/backend-api/conversation` }))
    const prompt = 'A long  line with https://example.invalid/a_b in it. '.repeat(400).trim()
    expect(await wakeConversation(conversation, { prompt })).toEqual(ACCEPTED)
    await expect.poll(() => record.prompts).toMatchObject([{ attachments: [] }])
  })

  it('waits for the history, which clears the editor when it loads', async () => {
    const { site, wakeConversation, record } = await startCompanion({ historyMs: 400, historyWipesInput: true })
    expect(await wakeConversation(site.addConversation())).toEqual(ACCEPTED)
    expect(record.prompts).toMatchObject([{ mention: 'Backchannel' }])
  })

  it('W#105: reads the editor back, and clears a truncated prompt', async () => {
    const { site, wakeConversation, record } = await startCompanion(
      { insertion: 'truncate' },
      { waitsMs: { control: 4000 } },
    )
    expect(await wakeConversation(site.addConversation(), { prompt: 'word '.repeat(4000) })).toMatchObject(
      matchUnsent('editor'),
    )
    expect([record.sendClicks, await site.getDrafts()]).toEqual([[], ['']])
  })

  it('returns once the site accepts the message, with the response still running', async () => {
    const { site, wakeConversation } = await startCompanion({ answerMs: 60_000 })
    const conversation = site.addConversation()
    expect(await wakeConversation(conversation)).toEqual(ACCEPTED)
    expect(conversation.generating).toBe(true)
  })

  it('holds the browser after Send even when it is cancelled, so that the next wake cannot abort the request', async () => {
    const { site, wakeConversation, record } = await startCompanion({ acceptMs: 300 }, { waitsMs: { hold: 2500 } })
    const onPhase = (phase, cancel) => phase === 'Sending' && cancel()
    const outcomes = [
      wakeConversation(site.addConversation(), { onPhase }),
      wakeConversation(site.addConversation(), { config: { waitsMs: {} } }),
    ]
    expect(await Promise.all(outcomes)).toEqual([ACCEPTED, ACCEPTED])
    expect(record.prompts.map(({ outcome }) => outcome)).toEqual(['accepted', 'accepted'])
    expect(record.loads[1].at - record.sendClicks[0].at).toBeGreaterThan(2400)
  })

  it('is not reported as unsent because another conversation, which the owner opens after Send, is full', async () => {
    const { site, wakeConversation, getPage } = await startCompanion()
    const conversation = site.addConversation()
    const fullConversation = site.addConversation({ turns: [{ text: 'More', answer: '' }] })
    await fullConversation.set({ notice: 'length-limit' })
    const onPhase = (phase) =>
      phase === 'Waiting for the send to complete' &&
      getPage()
        .goto(fullConversation.url)
        .catch(() => {})
    expect(await wakeConversation(conversation, { onPhase, config: { waitsMs: { hold: 1000 } } })).toEqual(ACCEPTED)
  })

  it('sends nothing and clears the editor when it is cancelled before Send', async () => {
    const { site, wakeConversation, record } = await startCompanion()
    expect(await wakeConversation(site.addConversation(), { onCommit: (cancel) => cancel() })).toMatchObject(
      matchUnsent('cancelled'),
    )
    expect([record.sendClicks, await site.getDrafts()]).toEqual([[], ['']])
  })

  it('distinguishes rejections from uncertain outcomes, and never clicks Send twice', async () => {
    const companion = await startCompanion({ retryAfter: null }, { retryTimings: { rateLimitCooldownSeconds: 0 } })
    const { site, wakeConversation, record } = companion
    const conversation = site.addConversation()
    for (const [send, outcome] of [
      ['rate-limited', matchUnsent('rate_limited')],
      ['challenge', matchUnsent('needs_owner', 'human')],
      ['too-long', matchUnsent('needs_owner', 'too long')],
      ['too-large', matchUnsent('needs_owner', 'too long')],
      ['dropped', UNCERTAIN],
      ['lost-answer', UNCERTAIN],
      ['delivery-timeout', ACCEPTED],
      ['conversation-full', matchUnsent('conversation_full')],
    ]) {
      await site.set({ send })
      const config = { waitsMs: { hold: 500 } }
      expect([send, await wakeConversation(conversation, { config, isManual: true })]).toMatchObject([send, outcome])
      expect(record.sendClicks.splice(0)).toHaveLength(1)
    }
  })

  it.each([
    ['O#418: Send does nothing', { sendButton: 'ignored' }],
    ['O#298: the click only empties the editor', { sendButton: 'swallowed' }],
    ['the site never responds, although the page renders the turn', { send: 'hang' }],
  ])('is uncertain when %s', async (_, switches) => {
    const { site, wakeConversation, record } = await startCompanion(switches, { waitsMs: { acceptance: 400 } })
    expect(await wakeConversation(site.addConversation())).toMatchObject(UNCERTAIN)
    expect([record.sendClicks.length, await site.getDrafts()]).toEqual([1, ['']])
  })

  it("O#457: returns immediately on an error, and does not click the site's Retry", async () => {
    const waitsMs = { acceptance: 600_000, hold: 1000 }
    const { site, wakeConversation, record } = await startCompanion({ send: 'response-error' }, { waitsMs })
    expect(await wakeConversation(site.addConversation())).toMatchObject({
      ...UNCERTAIN,
      message: expect.stringContaining('error'),
    })
    expect([record.prompts.length, record.clicks.filter(({ name }) => name === 'retry')]).toEqual([1, []])
  })
})

describe('a draft of the owner', () => {
  it('O#175: is neither sent nor erased, and keeps its tab while other chats are woken', async () => {
    const { site, wakeConversation, record, openConversation, context } = await startCompanion()
    const conversation = await openConversation()
    await site.typeDraft('My own words')
    expect(await wakeConversation(conversation)).toMatchObject(matchUnsent('needs_owner', 'draft'))
    expect(await wakeConversation(site.addConversation())).toEqual(ACCEPTED)
    expect(await site.getDrafts()).toContain('My own words')
    expect(JSON.stringify(record.prompts)).not.toContain('My own')

    // Only the tab that hangs is closed.
    const [hungPage, draftPage] = context.window.listTabs().map(({ page }) => page)
    hungPage.evaluate('for (;;);').catch(() => {})
    const options = { isManual: true, config: { waitsMs: { phase: 400 } } }
    expect(await wakeConversation(site.addConversation(), options)).toMatchObject(
      matchUnsent('failed', 'timed out in phase'),
    )
    expect(draftPage.isClosed()).toBe(false)
  })

  it('is preserved when it is typed during the wake', async () => {
    const { site, wakeConversation, record, openConversation, getPage } = await startCompanion(
      {},
      { waitsMs: { control: 4000 } },
    )
    const conversation = await openConversation()
    const outcome = await wakeConversation(conversation, { onCommit: () => getPage().keyboard.type('Wait, zzz') })
    expect([outcome.kind, record.sendClicks]).toEqual(['unsent', []])
    expect((await site.getDrafts()).map((draft) => draft.trim())).toEqual(['Wait, zzz'])
  })

  it('is not closed with the browser for a sign-in', async () => {
    const { site, openConversation, context, createCaller } = await startCompanion()
    await openConversation()
    await site.typeDraft('Mine')
    const caller = createCaller()
    caller.settings.launch = { ...caller.settings.launch, headless: false }
    await expect(context.jobs.run(caller, (job) => startLogin(context, job))).rejects.toThrow('has your draft')
    expect(await site.getDrafts()).toEqual(['Mine'])
  })

  it('is preserved when it is an attachment without text', async () => {
    const { wakeConversation, record, runJob, getPage } = await startCompanion({}, { waitsMs: { control: 4000 } })
    await runJob(startLogin)
    await getPage()
      .locator('.ProseMirror')
      .evaluate((editor) => {
        const clipboardData = new DataTransfer()
        clipboardData.setData('text/plain', 'Private. '.repeat(2000))
        editor.dispatchEvent(new ClipboardEvent('paste', { clipboardData }))
      })
    await getPage().getByRole('button', { name: 'Send' }).click({ trial: true })
    expect(await wakeConversation()).toMatchObject(matchUnsent('needs_owner', 'draft'))
    expect([record.sendClicks, await getPage().getByText('Pasted text').count()]).toEqual([[], 1])
  })
})

describe('the connector', () => {
  it.each(['missing', 'closes'])('W#108: is omitted after a timeout, with a notice: %s', async (mentionMenu) => {
    const { site, wakeConversation, record, context } = await startCompanion(
      { mentionMenu },
      { waitsMs: { mention: 400, control: 2000 } },
    )
    expect(await wakeConversation(site.addConversation(), { prompt: 'Hello' })).toEqual(ACCEPTED)
    expect([record.prompts.map(({ text }) => text), record.loads.length]).toEqual([['Hello'], 1])
    expect(context.getState().notice).toContain('without the @ mention')
  })

  it('is rejected when it is ambiguous, has another name, or has another app id', async () => {
    const { site, wakeConversation, record, openConversation } = await startCompanion()
    const conversation = await openConversation()
    for (const [switches, message] of [
      [{ mentionMenu: 'duplicate' }, '2 connectors'],
      [{ mentionMenu: 'ok', pill: 'other' }, 'inserted the connector'],
      [{ pill: 'name', connectors: [{ name: 'Backchannel', id: 'asdk_app_new' }] }, 'a different app'],
    ]) {
      await site.set(switches)
      expect(await wakeConversation(conversation)).toMatchObject(matchUnsent('needs_owner', message))
      expect([record.sendClicks, await site.getDrafts()]).toEqual([[], ['']])
    }
  })
})

describe('a new conversation', () => {
  it.each(['new', 'old'])(
    'O#315, O#333: is in Chat mode, in the project, and has its permanent address: %s',
    async (generation) => {
      const { site, wakeConversation, record } = await startCompanion({ generation, mode: 'work', durableIdMs: 500 })
      const outcome = await wakeConversation(undefined, { config: { chatgptProjectUrl: site.projectUrl } })
      expect(outcome).toEqual({ kind: 'accepted', address: `${site.origin}/c/${site.conversations[0].id}` })
      expect(record.prompts).toMatchObject([{ mode: 'chat', project: expect.anything(), mention: 'Backchannel' }])
      expect(record.loads[0].path).toBe(new URL(site.projectUrl).pathname)
    },
  )

  it('does not return the address of another that the owner opens after Send', async () => {
    const { site, wakeConversation, getPage } = await startCompanion({}, { waitsMs: { hold: 1000 } })
    const otherConversation = site.addConversation()
    function onPhase(phase, cancel) {
      if (phase === 'Waiting for the send to complete')
        void getPage()
          .goto(otherConversation.url)
          .catch(() => {})
      if (phase.endsWith('address')) cancel()
    }
    const { kind, address } = await wakeConversation(undefined, {
      isPairing: true,
      prompt: `Prove ${'f0'.repeat(16)}.`,
      onPhase,
    })
    expect(['accepted', 'uncertain']).toContain(kind)
    expect(address).not.toBe(otherConversation.url)
  })

  it('is uncertain, with no address, if the provisional one never changes', async () => {
    const { wakeConversation } = await startCompanion({ durableIdMs: 60_000 }, { waitsMs: { acceptance: 1500 } })
    expect(await wakeConversation()).toEqual({ kind: 'uncertain', message: expect.any(String) })
  })
})

describe('a running response', () => {
  it.each([
    [{ stop: 'ok', generation: 'old' }, ['click']],
    [{ stop: 'confirm-answer-now', language: 'ja' }, ['click', 'confirm']],
    [{ stop: 'confirm-iframe' }, ['click', 'confirm']],
    [{ stop: 'ignored-once' }, ['click', 'click']],
  ])('is stopped first: %o', async (switches, stops) => {
    const waitsMs = switches.stop === 'ignored-once' ? { stop: 1000 } : {}
    const { site, wakeConversation, record } = await startCompanion(switches, { waitsMs })
    const conversation = site.addConversation()
    conversation.startResponse()
    expect(await wakeConversation(conversation)).toEqual(ACCEPTED)
    expect(record.stops.map(({ kind }) => kind)).toEqual(stops)
    expect(record.prompts).toMatchObject([{ steered: false }])
  })

  it('gets the full timeout after each click, and only then a reload', async () => {
    const { site, wakeConversation, record } = await startCompanion(
      { stop: 'until-reload' },
      { waitsMs: { stop: 500 } },
    )
    const conversation = site.addConversation()
    conversation.startResponse()
    expect(await wakeConversation(conversation)).toMatchObject(matchUnsent('failed', 'did not stop'))
    const [first, second] = record.stops
    expect([second.at - first.at >= 450, Date.now() - second.at >= 450, record.loads.length]).toEqual([true, true, 1])
    expect(await wakeConversation(conversation, { config: { waitsMs: {} } })).toEqual(ACCEPTED)
    expect(record.loads).toHaveLength(2)
  })

  it('gets a new timeout after the confirmation', async () => {
    const { site, wakeConversation, record, getPhaseTime } = await startCompanion(
      { stop: 'confirm', stopMs: 60_000 },
      { waitsMs: { stop: 800 } },
    )
    const conversation = site.addConversation()
    conversation.startResponse()
    await wakeConversation(conversation, { onPhase: (phase, cancel) => phase.endsWith('again') && cancel() })
    expect(getPhaseTime('Stopping the last response again') - record.stops[1].at).toBeGreaterThan(700)
  })

  it.each([
    ['in a conversation that is not paired yet', { isPairing: true }],
    ['for a message that was only queued', { isPatient: true }],
  ])('is not stopped %s', async (_, wakeOptions) => {
    const { site, wakeConversation, record } = await startCompanion()
    const conversation = site.addConversation()
    conversation.startResponse()
    expect(await wakeConversation(conversation, wakeOptions)).toMatchObject(matchUnsent('cooldown'))
    expect(record.stops).toEqual([])
  })
})
