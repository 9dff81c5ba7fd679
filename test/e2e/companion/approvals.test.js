import { describe, expect, it } from 'vitest'
import { unblockConversation } from '../../../companion/unblock.ts'
import { matchUnsent, useCompanion } from './harness.js'

const startCompanion = useCompanion()
const APPROVED = { kind: 'approved' }

describe('a card of the connector in the latest turn', () => {
  it.each([
    ['is allowed for the conversation', {}, 'conversation'],
    ['W#329: is found in another language', { language: 'ja', cardMenu: 'unlinked' }, 'conversation'],
    ['W#223: is identified by its structure', { cardLabel: 'allow', card: 'bare-alert' }, 'conversation'],
    ['is allowed in the old design', { generation: 'old', language: 'ja' }, 'conversation'],
    [
      'is allowed once when it has no options menu',
      { generation: 'old', card: 'dialog', cardMenu: 'none', cardLabel: 'allow' },
      'once',
    ],
    ['is not answered while Stop is visible', { cardStopMs: 600 }, 'conversation'],
  ])('%s, instead of sending a message', async (_, switches, choice) => {
    const companion = await startCompanion(switches)
    const { site, wakeConversation, openConversation, record } = companion
    const conversation = await openConversation()
    void conversation.requestApproval({ kind: switches.cardStopMs ? 'materialization' : 'tool' })
    await site.set({})
    expect(await wakeConversation(conversation)).toEqual(APPROVED)
    expect(record.approvals).toMatchObject([{ choice, latest: true, early: false }])
    expect([companion.commitCount, record.sendClicks, record.stops]).toEqual([0, [], []])
  })

  it('replaces a message that is already typed', async () => {
    const { site, wakeConversation, openConversation, record } = await startCompanion()
    const conversation = await openConversation()
    function onCommit() {
      void conversation.requestApproval({})
      return site.set({})
    }
    expect(await wakeConversation(conversation, { onCommit })).toEqual(APPROVED)
    expect([record.sendClicks, await site.getDrafts()]).toEqual([[], ['']])
  })

  it('does not count as approved while it remains visible', async () => {
    const { site, wakeConversation, openConversation } = await startCompanion({ cardFault: 'stays' })
    const conversation = await openConversation()
    void conversation.requestApproval({})
    await site.set({})
    expect(await wakeConversation(conversation, { config: { waitsMs: { control: 2000 } } })).toMatchObject(
      matchUnsent('failed'),
    )
  })
})

it('polls for a card with no message pending, without stopping a response or approving another connector', async () => {
  const { site, openConversation, record, context, createCaller } = await startCompanion()
  const conversation = await openConversation()
  async function pollAfter(applyChange) {
    void applyChange()
    await site.set({})
    return unblockConversation(context, createCaller(), conversation.id)
  }
  expect(await pollAfter(() => {})).toBeUndefined()
  expect(await pollAfter(() => conversation.requestApproval({}))).toEqual(APPROVED)
  expect(await pollAfter(() => conversation.startResponse())).toMatchObject(matchUnsent('cooldown'))
  expect(await pollAfter(() => conversation.requestApproval({ connector: 'GitHub' }))).toMatchObject(
    matchUnsent('needs_owner'),
  )
  expect([record.approvals.length, record.stops, record.sendClicks]).toEqual([1, [], []])
})

it.each([
  ['a wake', ({ wakeConversation }, conversation) => wakeConversation(conversation)],
  [
    'a poll',
    ({ context, createCaller }, conversation) => unblockConversation(context, createCaller(), conversation.id),
  ],
])('scrolls to the end in %s, for a card that is rendered only then', async (_, runOperation) => {
  const companion = await startCompanion({ cardFault: 'after-scroll' })
  await companion.openConversation()
  const conversation = companion.site.addConversation({ turns: 10 })
  void conversation.requestApproval({})
  expect(await runOperation(companion, conversation)).toEqual(APPROVED)
  expect(companion.record.sendClicks).toEqual([])
})

describe('a card is not approved', () => {
  it.each([
    ['of another connector', {}, { connector: 'GitHub' }],
    ['of a connector with a longer name', { cardName: 'Backchannel Dev', generation: 'old' }, {}],
    ['with a third option', {}, { menu: 'extra' }],
    ['whose option is for always', { language: 'ja' }, { menu: 'always' }],
    ['whose option names another connector', {}, { menu: 'other-connector' }],
    ['with two menus', {}, { menu: 'double' }],
    ['when autoApproveToolCalls is false', {}, {}, { autoApproveToolCalls: false }],
  ])('%s', async (_, switches, card, config) => {
    const { site, wakeConversation, openConversation, record } = await startCompanion(switches)
    const conversation = await openConversation()
    void conversation.requestApproval(card)
    await site.set({})
    expect(await wakeConversation(conversation, { config })).toMatchObject(matchUnsent('needs_owner', 'approval'))
    expect([record.approvals, record.sendClicks, record.stops]).toEqual([[], [], []])
  })

  it('when its turn mentions another app of the same name', async () => {
    const { site, wakeConversation, openConversation, record } = await startCompanion()
    await openConversation()
    await site.set({ connectors: [{ name: 'Backchannel', id: 'asdk_app_impostor' }] })
    const conversation = site.addConversation({ turns: [{ text: 'Go', mention: 'Backchannel' }] })
    void conversation.requestApproval({})
    expect(await wakeConversation(conversation)).toMatchObject(matchUnsent('needs_owner', 'another app'))
    expect(record.approvals).toEqual([])
  })

  it('when it predates the pairing', async () => {
    const { site, wakeConversation, openConversation, record } = await startCompanion()
    await openConversation()
    const conversation = site.addConversation()
    void conversation.requestApproval({})
    expect(await wakeConversation(conversation, { isPairing: true })).toMatchObject(
      matchUnsent('needs_owner', 'not paired'),
    )
    expect(record.approvals).toEqual([])
  })

  it('and does not block the send when it is in an earlier turn', async () => {
    const { site, wakeConversation, openConversation, record } = await startCompanion()
    await openConversation()
    const turns = [{ text: 'Go', mention: 'Backchannel', card: {} }, { text: 'Never mind' }]
    expect(await wakeConversation(site.addConversation({ turns }))).toEqual({ kind: 'accepted' })
    expect(record.approvals).toEqual([])
  })
})

it.each(['new', 'old'])(
  'approves the card in the pairing turn, without blocking other chats: %s',
  async (generation) => {
    const { site, wakeConversation, record } = await startCompanion({ generation, virtualise: 'temporary' })
    let triggerApproval
    const approvalTriggered = new Promise((resolve) => (triggerApproval = resolve))
    site.agent = async ({ conversation, prompt }) =>
      prompt.includes('pair') && approvalTriggered.then(() => conversation.requestApproval({}))
    expect(
      await wakeConversation(undefined, { isPairing: true, prompt: `Please pair with ${'0a'.repeat(16)}` }),
    ).toMatchObject({
      kind: 'accepted',
    })
    expect(await wakeConversation(site.addConversation())).toEqual({ kind: 'accepted' })
    triggerApproval()
    await expect.poll(() => record.approvals).toMatchObject([{ choice: 'conversation', early: false }])
  },
)
