import { describe, expect, it } from 'vitest'
import { refreshModels } from '../../../companion/maintenance.ts'
import { matchUnsent, useCompanion } from './harness.js'

const startCompanion = useCompanion()
const SIX_STEPS = ['Light', 'Medium', 'High', 'Extra High', 'Max', 'Ultra']
const createModels = (...names) => names.map((name) => ({ name }))

/** Wakes one conversation once for each choice, and returns the model and effort with which each prompt was sent. */
async function sendWithChoices({ site, wakeConversation, record }, choices, conversation = site.addConversation()) {
  for (const choice of choices) expect(await wakeConversation(conversation, choice)).toEqual({ kind: 'accepted' })
  return record.prompts.slice(-choices.length).map(({ model, effort }) => `${model}: ${effort}`)
}

describe('the model', () => {
  it('distinguishes Sol from Astra, and treats a row without a variant as Sol only where no Sol row exists', async () => {
    const models = createModels('GPT-6', 'GPT-6 Sol', 'GPT-6 Astra', 'GPT-5.6')
    const companion = await startCompanion({ models })
    const choices = ['gpt-6-astra', 'gpt-6-sol', 'gpt-5.6-sol'].map((model) => ({ model }))
    expect(await sendWithChoices(companion, choices)).toEqual([
      'GPT-6 Astra: Medium',
      'GPT-6 Sol: Medium',
      'GPT-5.6: Medium',
    ])
    expect(companion.context.getState().notice).toBeUndefined()
  })

  it('is not substituted for Astra on an account that lacks it', async () => {
    const { site, wakeConversation, record } = await startCompanion({ models: createModels('GPT-6', 'GPT-6 Sol') })
    const outcome = await wakeConversation(site.addConversation(), { model: 'gpt-6-astra', effort: 'high' })
    expect([outcome, record.sendClicks]).toMatchObject([matchUnsent('needs_owner', 'does not offer gpt-6-astra'), []])
  })

  it.each([{ language: 'ja' }, { generation: 'old' }])('is found under "Older models": %o', async (switches) => {
    const models = [...createModels('GPT-6', 'GPT-5.6'), { name: 'GPT-5.6 Sol', isOlder: true }]
    const companion = await startCompanion({ models, ...switches })
    expect(await sendWithChoices(companion, [{ model: 'gpt-5.6-sol' }])).toEqual(['GPT-5.6 Sol: Medium'])
  })

  it('is selected although a popover covers its row', async () => {
    const companion = await startCompanion({ pickerFault: 'covered' }, { waitsMs: { control: 3000 } })
    expect(await sendWithChoices(companion, [{ model: 'gpt-5.5' }])).toEqual(['GPT-5.5: Medium'])
  })
})

describe('the effort', () => {
  it.each([
    [['Medium', 'High', 'Extra High', 'Max', 'Ultra'], 'max', 'Max'],
    [SIX_STEPS, 'low', 'Light'],
    [['Instant', 'Medium', 'High', 'Extra High', 'Max', 'Pro'], 'max', 'Pro'],
  ])('is selected by its announced name among %j: %s', async (efforts, effort, expected) => {
    const companion = await startCompanion({ models: [{ name: 'GPT-6 Astra', efforts }], model: 'GPT-6 Astra' })
    expect(await sendWithChoices(companion, [{ effort }])).toEqual([`GPT-6 Astra: ${expected}`])
  })
})

it('lists older models, and each model with its own id and efforts', async () => {
  const models = [
    { name: 'GPT-6 Sol', efforts: 2 },
    { name: 'GPT-6 Astra', efforts: SIX_STEPS },
    { name: 'GPT-5.6', efforts: 2, isOlder: true },
  ]
  const { site, runJob, context } = await startCompanion({ models, model: 'GPT-5.6' })
  await runJob(refreshModels)
  const catalog = context.getState().models
  expect(catalog.map(({ id, efforts }) => `${id}: ${efforts.map((effort) => effort.id).join(' ')}`)).toEqual([
    'gpt-6-sol: low medium',
    'gpt-6-astra: light medium high xhigh maximum ultra',
    'gpt-5.6: low medium',
  ])
  expect(catalog[1].efforts.map(({ title }) => title)).toEqual(SIX_STEPS)
  expect(site.switches).toMatchObject({ model: 'GPT-5.6', effort: 'Medium' })
})

describe('a chat on "Its default"', () => {
  it('gets the Default row, whatever was last chosen in any chat', async () => {
    const companion = await startCompanion({ models: createModels('Latest', 'Default (recommended)', 'GPT-6') })
    expect(await sendWithChoices(companion, [{}])).toEqual(['Default (recommended): Medium'])
  })

  it("restores the account's original model and effort when there is no Default row", async () => {
    const companion = await startCompanion({ model: 'GPT-5.6 Sol' })
    await sendWithChoices(companion, [
      { model: 'gpt-5.5', effort: 'high' },
      { model: 'gpt-6', effort: 'xhigh' },
    ])
    expect(await sendWithChoices(companion, [{ effort: 'high' }, {}])).toEqual([
      'GPT-5.6 Sol: High',
      'GPT-5.6 Sol: Medium',
    ])
  })

  it("is not sent with another chat's model if the picker ignores the change", async () => {
    const companion = await startCompanion()
    await sendWithChoices(companion, [{ model: 'gpt-5.5' }])
    await companion.site.set({ pickerFault: 'ignores' })
    expect(await companion.wakeConversation(companion.site.addConversation())).toMatchObject(matchUnsent('failed'))
    expect(companion.record.prompts).toHaveLength(1)
  })
})
