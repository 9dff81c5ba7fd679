import { describe, expect, it } from 'vitest'
import { refreshConnector, refreshModels } from '../../../companion/maintenance.ts'
import { matchUnsent, useCompanion } from './harness.js'

const startCompanion = useCompanion()
const ACCEPTED = { kind: 'accepted' }
const formatModelIds = ({ models }) =>
  models.map(({ id, efforts }) => [id, ...efforts.map((effort) => effort.id)].join(' '))

describe('the model and effort', () => {
  it.each([
    { generation: 'new' },
    { generation: 'new', language: 'ja', effortLabel: 'bare' },
    { generation: 'old', picker: 'slider' },
    { generation: 'old', picker: 'radios' },
  ])('are set on the open page before the send: %o', async (switches) => {
    const { site, wakeConversation, record } = await startCompanion(switches)
    expect(await wakeConversation(site.addConversation(), { model: 'gpt-5.5', effort: 'xhigh' })).toEqual(ACCEPTED)
    expect(record.prompts).toMatchObject([{ model: 'GPT-5.5', effort: 'Extra High' }])
    expect([record.loads.length, record.stops]).toEqual([1, []])
  })

  it('fall back to a lower choice for one send, and are retried on the next', async () => {
    const { site, wakeConversation, record, context } = await startCompanion({ lockedEfforts: ['Pro'] })
    const conversation = site.addConversation()
    const choice = { model: 'gpt-6', effort: 'max' }
    await wakeConversation(conversation, choice)
    expect(context.getState().notice).toContain('gpt-6 at effort xhigh was used')
    await site.set({ lockedEfforts: [] })
    await wakeConversation(conversation, choice)
    expect(record.prompts.map(({ model, effort }) => [model, effort].join(' '))).toEqual([
      'GPT-6 Extra High',
      'GPT-6 Pro',
    ])
    expect(context.getState().notice).toBeUndefined()
  })

  it.each([
    ['an unknown model', {}, { model: 'gpt-99' }, matchUnsent('needs_owner', 'does not offer gpt-99')],
    ['a picker that ignores the selection', { pickerFault: 'ignores' }, { model: 'gpt-5.5' }, matchUnsent('failed')],
    [
      'a usage limit',
      { usageLimit: 'slider-disabled' },
      { effort: 'high' },
      matchUnsent('needs_owner', 'Limit reached'),
    ],
    [
      'a usage limit with no slider',
      { usageLimit: 'slider-absent' },
      { effort: 'high' },
      matchUnsent('needs_owner', 'limit'),
    ],
    [
      'a usage limit on the rows, which a lower effort would bypass',
      { usageLimit: 'rows', generation: 'old', picker: 'radios' },
      { effort: 'max' },
      matchUnsent('needs_owner', 'Limit reached'),
    ],
    [
      'a usage limit with nothing chosen',
      { usageLimit: 'slider-disabled' },
      {},
      matchUnsent('needs_owner', 'usage limit'),
    ],
  ])('block the send on %s', async (_, switches, choice, outcome) => {
    const { site, wakeConversation, record } = await startCompanion(switches)
    expect(await wakeConversation(site.addConversation(), choice)).toMatchObject(outcome)
    expect(record.sendClicks).toEqual([])
  })

  it('O#315: never cause a send in Work mode', async () => {
    const { site, wakeConversation, record } = await startCompanion({ pickerFault: 'selects-work' })
    expect(await wakeConversation(undefined, { model: 'gpt-5.5' })).toMatchObject(ACCEPTED)
    expect(record.prompts).toMatchObject([{ mode: 'chat' }])
    await site.set({ generation: 'old' })
    expect(await wakeConversation(site.addConversation({ work: true }))).toMatchObject(
      matchUnsent('needs_owner', 'Work mode'),
    )
  })
})

it("stores a model catalog per account, reads it only on request, and restores the owner's selection", async () => {
  const models = [
    { name: '6', efforts: 2 },
    { name: 'GPT-5.5', subtitle: 'Leaving on December 23', efforts: 3 },
  ]
  const { site, wakeConversation, runJob, context, record } = await startCompanion({ models, model: '6' })
  await wakeConversation(site.addConversation())
  expect(context.getState().models).toEqual([])
  await runJob(refreshModels)
  expect(formatModelIds(context.getState())).toEqual(['gpt-6 low medium', 'gpt-5.5 low medium high'])
  await site.switchAccount('other')
  await wakeConversation()
  expect([context.getState().models, record.prompts[1]]).toMatchObject([[], { model: '6', effort: 'Medium' }])
  await site.switchAccount('owner')
  await wakeConversation()
  expect(context.getState().models).toHaveLength(2)
})

it('trusts a reinstalled connector once the owner has refreshed it', async () => {
  const { site, wakeConversation, runJob, openConversation, record } = await startCompanion()
  const conversation = await openConversation()
  await site.set({ connectors: [{ name: 'Backchannel', id: 'asdk_app_new' }] })
  await runJob(refreshConnector)
  expect(record.refreshes).toMatchObject([{ connector: 'Backchannel' }])
  expect([await wakeConversation(conversation), record.prompts]).toMatchObject([ACCEPTED, [{ appId: 'asdk_app_new' }]])
  await site.set({ refresh: 'fails' })
  await expect(runJob(refreshConnector)).rejects.toThrow('its tools were not refreshed')
})
