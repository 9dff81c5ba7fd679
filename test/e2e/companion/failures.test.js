import { describe, expect, it } from 'vitest'
import { startLogin } from '../../../companion/sign-in.ts'
import { inspectOpenPage } from '../../../companion/maintenance.ts'
import { matchUnsent, useCompanion } from './harness.js'

const startCompanion = useCompanion()
const ACCEPTED = { kind: 'accepted' }
const SHORT_RENDER_TIMEOUT = { renderTimeoutMs: 1500 }

describe('a page that cannot be used', () => {
  it.each([
    [{ load: 'unavailable' }, 'conversation_access', 'unavailable'],
    [{ load: 'unavailable', language: 'ja' }, 'conversation_access', 'unavailable'],
    [{ load: 'unavailable-inline', language: 'ja' }, 'conversation_access', 'unavailable'],
    [{ load: 'throttled' }, 'rate_limited', 'rate_limited'],
    [{ load: 'throttled-history' }, 'rate_limited', 'rate_limited'],
    [{ load: 'challenge' }, 'needs_owner', 'challenge'],
    [{ load: 'challenge-page' }, 'needs_owner', 'challenge'],
    [{ load: 'sign-in' }, 'sign_in', 'signed_out'],
    [{ signedIn: false, language: 'ja' }, 'sign_in', 'signed_out'],
    [{ notice: 'length-limit', language: 'ja' }, 'conversation_full', 'conversation_full'],
    [{ notice: 'length-banner', generation: 'old' }, 'conversation_full', 'conversation_full'],
    [{ notice: 'session-expired' }, 'sign_in', 'signed_out'],
    [{ notice: 'account-block' }, 'needs_owner', 'challenge'],
    [{ load: 'forbidden' }, 'conversation_access', 'unknown'],
    [{ load: 'unrecognised' }, 'conversation_access', 'unknown'],
    [{ editor: 'double' }, 'conversation_access', 'unknown'],
    [{ notice: 'other-dialog' }, 'conversation_access', 'unknown'],
  ])('%o is unsent for %s, and nothing on it is clicked', async (switches, reason, state) => {
    const companion = await startCompanion(switches)
    const { site, wakeConversation, record, context, createCaller } = companion
    const options = state === 'unknown' ? SHORT_RENDER_TIMEOUT : {}
    expect(await wakeConversation(site.addConversation(), options)).toMatchObject(matchUnsent(reason))
    expect([companion.commitCount, record.sendClicks, record.clicks, record.stops]).toEqual([0, [], [], []])
    if (switches.load !== 'forbidden') expect(await inspectOpenPage(context, createCaller())).toMatchObject({ state })
  })

  it('is reloaded once on each retry, although it is open', async () => {
    const { site, wakeConversation, record } = await startCompanion({ load: 'unavailable' })
    const conversation = site.addConversation()
    await wakeConversation(conversation)
    expect(await wakeConversation(conversation)).toMatchObject(matchUnsent('conversation_access'))
    expect(record.loads).toHaveLength(2)
    await site.set({ load: 'ok' })
    expect(await wakeConversation(conversation)).toEqual(ACCEPTED)
    expect(record.loads).toHaveLength(3)
  })

  it('times out when it never loads', async () => {
    const { site, wakeConversation } = await startCompanion({ load: 'hang' }, { waitsMs: { load: 300 } })
    expect(await wakeConversation(site.addConversation())).toMatchObject(
      matchUnsent('conversation_access', 'did not load'),
    )
  })

  it('is not reported for a slow editor or a subscription alert', async () => {
    const { site, wakeConversation, record } = await startCompanion({ mountMs: 700, notice: 'subscription' })
    expect(await wakeConversation(site.addConversation())).toEqual(ACCEPTED)
    expect(record.loads).toHaveLength(1)
  })

  it('names the selector that failed, which the config can replace', async () => {
    const { site, wakeConversation, context, createCaller } = await startCompanion()
    const conversation = site.addConversation({ turns: [{ text: 'A secret question', answer: 'A secret answer' }] })
    const config = { browser: { selectors: { editor: '.renamed' } } }
    expect(await wakeConversation(conversation, { config, ...SHORT_RENDER_TIMEOUT })).toMatchObject(
      matchUnsent('conversation_access', '"editor"'),
    )
    const report = await inspectOpenPage(context, createCaller({ config }))
    expect(report).toMatchObject({ state: 'unknown', failed: { editor: '.renamed' }, matches: { turn: 1 } })
    expect(JSON.stringify(report)).not.toContain('secret')
    for (const [selectors, message] of [
      [{ editr: 'div' }, 'selectors.editr: unknown name'],
      [{ editor: 'div[' }, 'selectors.editor: not a CSS selector'],
    ]) {
      const options = { config: { browser: { selectors } }, ...SHORT_RENDER_TIMEOUT }
      expect((await wakeConversation(conversation, options)).message).toContain(message)
    }
    expect(
      await wakeConversation(conversation, {
        config: { browser: { selectors: { editor: '.ProseMirror' } } },
      }),
    ).toEqual(ACCEPTED)
  })
})

describe('the account', () => {
  it('O#241: is signed in if the session endpoint reports it, even with a sign-in link on the page', async () => {
    const { wakeConversation, openConversation, getPage } = await startCompanion()
    const conversation = await openConversation()
    await getPage().evaluate(() => document.body.insertAdjacentHTML('beforeend', '<a href="/auth/login">Log in</a>'))
    expect(await wakeConversation(conversation)).toEqual(ACCEPTED)
  })

  it('is signed out only if the session endpoint reports it', async () => {
    const { site, wakeConversation, openConversation, record } = await startCompanion()
    const conversation = await openConversation()
    for (const session of ['empty', 'null', 'error', 'expired']) {
      await site.set({ session })
      expect(await wakeConversation(conversation)).toMatchObject(matchUnsent('sign_in'))
    }
    await site.set({ session: 'hang' })
    expect(await wakeConversation(conversation, { config: { waitsMs: { control: 300 } } })).toMatchObject(
      matchUnsent('failed'),
    )
    await site.set({ session: 'challenge' })
    expect(await wakeConversation(conversation)).toMatchObject(matchUnsent('needs_owner', 'human'))
    expect(record.sendClicks).toEqual([])
  })

  it('reloads a signed-out page after a sign-in in another tab', async () => {
    const { site, wakeConversation, record } = await startCompanion({ signedIn: false })
    expect(await wakeConversation()).toMatchObject(matchUnsent('sign_in'))
    await site.set({ signedIn: true })
    await wakeConversation(undefined, { onPhase: (phase, cancel) => phase === 'Choosing the connector' && cancel() })
    expect(record.loads).toHaveLength(2)
  })

  it('is detected when the owner signs in, although a wake has used that tab', async () => {
    const { site, wakeConversation, runJob, context, getPage } = await startCompanion({ signedIn: 'cookie' })
    await runJob(startLogin)
    expect(await wakeConversation()).toMatchObject(matchUnsent('sign_in'))
    await getPage().goto(site.signInUrl)
    await expect.poll(context.getState).toMatchObject({ session: 'signed_in', problem: undefined })
  })

  it('is checked again just before Send, and must be the one that was paired', async () => {
    const { site, wakeConversation, openConversation, record, context } = await startCompanion()
    const conversation = await openConversation()
    expect(await wakeConversation(conversation, { onCommit: () => site.signOut() })).toMatchObject(
      matchUnsent('sign_in'),
    )
    await site.switchAccount('owner')
    const onCommit = () => site.switchAccount('other')
    expect(await wakeConversation(conversation, { onCommit })).toMatchObject(
      matchUnsent('sign_in', 'different ChatGPT account'),
    )
    expect(await wakeConversation(conversation)).toMatchObject(matchUnsent('sign_in', 'different ChatGPT account'))
    expect([record.sendClicks, context.getState().session]).toEqual([[], 'signed_in'])
  })
})

describe('the page load rate limit', () => {
  it('delays conversation loads, but not an open page, a new chat or a manual retry', async () => {
    const { site, wakeConversation, record } = await startCompanion(
      {},
      { retryTimings: { conversationLoadIntervalSeconds: 180 } },
    )
    const firstConversation = site.addConversation()
    const secondConversation = site.addConversation()
    expect(await wakeConversation(firstConversation)).toEqual(ACCEPTED)
    const outcome = await wakeConversation(secondConversation)
    expect(outcome).toMatchObject(matchUnsent('cooldown'))
    expect(outcome.retryAfterMs).toBeGreaterThan(120_000)
    expect([await wakeConversation(firstConversation), record.loads.length]).toEqual([ACCEPTED, 1])
    expect([await wakeConversation(), await wakeConversation(secondConversation, { isManual: true })]).toMatchObject([
      ACCEPTED,
      ACCEPTED,
    ])
  })

  it('pauses for every chat after a conversation was unavailable', async () => {
    const retryTimings = { conversationUnavailableCooldownSeconds: 300 }
    const { site, wakeConversation, record } = await startCompanion({ load: 'unavailable' }, { retryTimings })
    await wakeConversation(site.addConversation())
    expect(await wakeConversation(site.addConversation())).toMatchObject(matchUnsent('cooldown'))
    expect(record.loads).toHaveLength(1)
  })

  it('honours Retry-After, even for a manual retry', async () => {
    const { site, wakeConversation, record } = await startCompanion({ load: 'throttled', retryAfter: 900 })
    const conversation = site.addConversation()
    expect(await wakeConversation(conversation)).toMatchObject({
      ...matchUnsent('rate_limited'),
      retryAfterMs: 900_000,
    })
    expect(await wakeConversation(conversation, { isManual: true })).toMatchObject(matchUnsent('cooldown'))
    expect(record.loads).toHaveLength(1)
  })

  it('W#554, O#395: sends nothing after a localised rate-limit dialog, and does not treat its button as a model', async () => {
    const { site, wakeConversation, openConversation, record } = await startCompanion({ language: 'ja' })
    const conversation = await openConversation()
    await site.set({ notice: 'rate-limit' })
    expect(await wakeConversation(conversation, { model: 'gpt-5.5' })).toMatchObject({
      reason: 'rate_limited',
      retryAfterMs: 180_000,
    })
    await site.set({ notice: null })
    expect(await wakeConversation(conversation)).toMatchObject(matchUnsent('cooldown'))
    expect([record.sendClicks, record.clicks, record.loads]).toEqual([[], [], []])
  })

  it('loads nothing for any chat while a challenge is visible, until the owner retries', async () => {
    const { site, wakeConversation, record, context } = await startCompanion({ load: 'challenge' })
    const conversation = site.addConversation()
    await wakeConversation(conversation)
    await site.set({ load: 'ok' })
    expect(await wakeConversation(site.addConversation())).toMatchObject(matchUnsent('needs_owner'))
    expect([record.loads.length, context.getState().problem]).toEqual([1, expect.stringContaining('browser window')])
    expect([await wakeConversation(conversation, { isManual: true }), context.getState().problem]).toEqual([
      ACCEPTED,
      undefined,
    ])
  })
})

it('aborts a job on an unresponsive page, and runs the next job', async () => {
  const { wakeConversation, openConversation, getPage, record } = await startCompanion()
  const conversation = await openConversation()
  const onCommit = () =>
    void getPage()
      .evaluate('for (;;);')
      .catch(() => {})
  const outcome = await wakeConversation(conversation, { onCommit, config: { waitsMs: { phase: 1500 } } })
  expect([outcome, record.sendClicks]).toMatchObject([matchUnsent('failed', 'timed out in phase'), []])
  expect(await wakeConversation(conversation)).toEqual(ACCEPTED)
})

it('reloads a page whose controls cannot be clicked, and replaces a tab that has crashed', async () => {
  const { site, wakeConversation, getPage, record } = await startCompanion()
  const conversation = site.addConversation()
  const addOverlay = () =>
    document.body.insertAdjacentHTML('beforeend', '<div style="position: fixed; inset: 0"></div>')
  function onCommit() {
    getPage().setDefaultTimeout(300)
    return getPage().evaluate(addOverlay)
  }
  expect(await wakeConversation(conversation, { onCommit })).toMatchObject(
    matchUnsent('failed', 'The page could not be used'),
  )
  const crashTab = () => Promise.allSettled([getPage().waitForEvent('crash'), getPage().goto('chrome://crash')])
  expect(await wakeConversation(conversation, { onCommit: crashTab })).toMatchObject(matchUnsent('failed', 'crashed'))
  expect([await wakeConversation(conversation), record.loads.length, record.prompts.length]).toEqual([ACCEPTED, 3, 1])
})
