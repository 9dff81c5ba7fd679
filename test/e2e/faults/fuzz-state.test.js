// fuzz.test.js generates whole inputs, which rarely name an approval, a device or a revision that exists. This test
// starts from an input that succeeds, and replaces one field at a time. SEED and RUNS apply as there.
import * as fc from 'fast-check'
import { it } from 'vitest'
import { assertValid } from '../../../kernel/index.ts'
import { GoalOptions, OwnerActions } from '../../../plugins/contracts/index.ts'
import { createFuzzHarness, RUNS, TEST_OPTIONS } from './fuzz-harness.js'
import { createInputArbitrary } from './inputs.js'
import { startFullStateWithRegistries } from './support.js'
import { createInputFactory, listCoveredActions } from './valid-inputs.js'

/** A generated value would only be an unknown id or a stale revision, which fuzz.test.js covers. */
const REFERENCE_FIELDS = ['chatId', 'expectedRevision', 'endpoint', 'pid']

it('no field breaks an action whose other fields are real', TEST_OPTIONS, async () => {
  const state = await startFullStateWithRegistries()
  const { service, listCollection } = state
  const { recordFailure, failures, expectHealthyService } = createFuzzHarness(service)
  const createInput = await createInputFactory(state)
  const goalOptions = Object.fromEntries(listCollection(GoalOptions).map(({ name, schema }) => [name, schema]))

  /** Resolves with the error, if the action fails. */
  async function runAction({ name, output }, input) {
    const { error, result } = await service.act(name, input).then(
      (value) => ({ result: value }),
      (reason) => ({ error: reason }),
    )
    recordFailure(name, input, { status: 200, text: JSON.stringify({ code: error?.code }) })
    if (!error) assertValid(output, result)
    return error
  }

  // Each field gets a seed of its own, so that the few runs try different values.
  let { seed } = fc.readConfigureGlobal()
  for (const action of listCoveredActions(listCollection(OwnerActions))) {
    const { properties } = action.input
    const fields = Object.entries({ ...properties, ...('markdown' in properties && goalOptions) })
    let input = await createInput(action)
    const error = await runAction(action, input)
    if (error) failures.push(`the valid input of ${action.name}: ${error.message}`)
    let isConsumed = true
    for (const [key, schema] of fields.filter(([name]) => !REFERENCE_FIELDS.includes(name))) {
      const options = { numRuns: Math.ceil(RUNS / 10), seed: seed++ }
      for (const value of await fc.sample(createInputArbitrary(schema, {}, key), options)) {
        if (isConsumed) input = await createInput(action)
        isConsumed = !(await runAction(action, { ...input, [key]: value }))
      }
    }
  }
  await expectHealthyService()
})
