import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { planSend } from '../../../ui/core/composer/modes.ts'

const seq = fc.integer({ min: 0, max: 3 })
const sendMode = fc.constantFrom('queue', 'steer')
const summary = fc.record({
  activity: fc.constantFrom('working', 'waiting', 'idle'),
  holds: fc.constantFrom([], [{ name: 'stop' }]),
  silent: fc.boolean(),
  queued: fc.nat(1),
  defaultMode: sendMode,
  replyToSeq: fc.option(seq, { nil: undefined }),
})
const context = fc.record({ replyToSeq: fc.option(seq), defaultMode: sendMode })
const chosenMode = fc.option(sendMode, { nil: undefined })

it('lets a key answer only the entry that the owner saw when they began the message', async () => {
  await fc.assert(
    fc.asyncProperty(fc.record({ summary, context, chosenMode }), async (inputs) => {
      const plan = planSend({ ...inputs, currentReplyToSeq: inputs.summary.replyToSeq })
      const canKeyAnswer = [plan.mode, plan.alternateMode].includes('answer')
      expect(canKeyAnswer ? plan.replyToSeq : null).toBe(inputs.context.replyToSeq)
      if (inputs.chosenMode) expect(plan.mode).toBe(inputs.chosenMode)
      else if (inputs.context.replyToSeq === null) expect(plan.mode).toBe(inputs.context.defaultMode)
      if (inputs.summary.replyToSeq !== undefined) expect(plan.choices).toContain('queue')
    }),
  )
})
