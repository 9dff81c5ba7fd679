import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { applyReport, MAX_REPEAT_COUNT } from '../../../plugins/features/usage-limits/rules.ts'

const START_TIME = Date.UTC(2030, 0, 1)
const YEAR_MS = 365 * 86_400_000

it('never ends a limit before a reported reset, and stores only future integers', async () => {
  const waitMs = fc.oneof(
    fc.integer({ min: -YEAR_MS, max: YEAR_MS }),
    fc.integer({ min: -1000, max: 1000 }),
    fc.double(),
  )
  const reports = fc.array(fc.record({ elapsedMs: fc.nat(3_600_000), waitMs }), { maxLength: 20 })
  const property = fc.property(reports, (steps) => {
    let state
    let now = START_TIME
    for (const step of steps) {
      now += step.elapsedMs
      const resetsAt = now + step.waitMs
      const nextState = applyReport(state, resetsAt, now)
      if (state?.until > now) expect(nextState.until).toBeGreaterThanOrEqual(state.until)
      if (!nextState) continue
      expect(Number.isSafeInteger(nextState.until) && nextState.until > now).toBe(true)
      if (step.waitMs <= YEAR_MS) expect(nextState.until).toBeGreaterThanOrEqual(resetsAt)
      state = nextState
    }
  })
  await fc.assert(property, { seed: 20 })
})

it.for([-1000, 1000])('gives up on a reset that is always %i ms away', (waitMs) => {
  let state = applyReport(undefined, START_TIME + waitMs, START_TIME)
  let waitCount = 0
  for (; state && waitCount < 100; waitCount++) state = applyReport(state, state.until + waitMs, state.until)
  expect(waitCount).toBe(MAX_REPEAT_COUNT)
})
