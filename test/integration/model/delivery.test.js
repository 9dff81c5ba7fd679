import * as fc from 'fast-check'
import { it } from 'vitest'
import { startService } from '../../support/service.js'
import { createReferenceModel } from './reference-model.js'

const index = fc.nat(9)
const oneInThree = fc.nat(2).map((n) => n === 2)
const defineStep = (weight, name, details) => ({
  weight,
  arbitrary: fc.record({ name: fc.constant(name), ...details }),
})
const mode = fc.constantFrom('queue', 'queue', 'steer')
const tool = fc.constantFrom('chat_read', 'chat_write', 'chat_await', 'turn_completed', 'turn_completed')

const steps = fc.oneof(
  defineStep(8, 'send', { mode, replyToSeq: fc.constantFrom(null, undefined) }),
  defineStep(4, 'answer', { mode, index, isOption: fc.boolean() }),
  defineStep(2, 'raceQuestion', { mode, isSendStartedFirst: fc.boolean() }),
  ...['resend', 'edit', 'trash', 'trashAndRestore', 'moveFirst', 'steer'].map((name) => defineStep(1, name, { index })),
  defineStep(1, 'stop'),
  defineStep(1, 'resume'),
  ...['setGoal', 'runGoal', 'pauseGoal', 'clearGoal', 'agentSetsGoal'].map((name) => defineStep(1, name)),
  defineStep(3, 'finishGoal', { status: fc.constantFrom('completed', 'blocked') }),
  defineStep(1, 'handOff', { isLost: oneInThree }),
  defineStep(14, 'call', { tool, question: oneInThree, isLost: oneInThree }),
  defineStep(3, 'duplicateCall', { isLost: oneInThree }),
  defineStep(1, 'passTime', { seconds: fc.constantFrom(0, 300) }),
  defineStep(1, 'restart', { isCrash: fc.boolean() }),
)

it.each([
  ['passes seen', true],
  ['never passes seen', false],
])(
  'never loses, duplicates, reorders, leaks or withholds a message for an agent that %s',
  (_, usesSeen) =>
    fc.assert(
      fc.property(fc.array(steps, { maxLength: 70, size: 'max' }), async (history) => {
        const service = await startService()
        try {
          const model = await createReferenceModel(service, usesSeen)
          for (const operation of history) await model.runStep(operation)
          await model.drainAndVerify()
        } finally {
          await service.stop()
        }
      }),
      { numRuns: Number(process.env.RUNS ?? 40) },
    ),
  1_200_000,
)
