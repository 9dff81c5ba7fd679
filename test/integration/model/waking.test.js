import { AssertionError } from 'node:assert'
import { existsSync } from 'node:fs'
import * as fc from 'fast-check'
import { expect, it, vi } from 'vitest'
import { definePlugin } from '../../../kernel/index.ts'
import { Delivery, Drivers, OwnerActions, Presence } from '../../../plugins/contracts/index.ts'
import { startService } from '../../support/service.js'
import { createHistory, ACTIONS, OUTCOMES } from './waking-history.js'

/** The full 10,000 take minutes, so `npm test` runs the first quarter of them. */
const HISTORY_COUNT = Number(process.env.HISTORIES ?? 2500)
/**
 * The number of chats that share one service, clock and crash schedule. Each has its own driver, so none delays
 * another.
 */
const CHATS_PER_BATCH = 50
const ROUND_COUNT = 5
const DISABLED_PLUGINS = [
  'transcript',
  'rollout',
  'journals',
  'search',
  'statistics',
  'attachments',
  'widget',
  'notifications',
  'driver-command',
  'driver-browser',
  'bridge',
  'tunnel',
  'hooks',
  'connect',
]

const createFixedLengthArray = (length, item) => fc.array(item, { minLength: length, maxLength: length })
const batchArbitrary = fc.record({
  plans: createFixedLengthArray(
    CHATS_PER_BATCH,
    fc.record({
      actions: createFixedLengthArray(ROUND_COUNT, fc.constantFrom(...ACTIONS)),
      outcomes: fc.array(fc.tuple(fc.constantFrom(...OUTCOMES), fc.boolean()), { minLength: 2, maxLength: 8 }),
    }),
  ),
  rounds: createFixedLengthArray(
    ROUND_COUNT,
    fc.record({ seconds: fc.constantFrom(1, 20, 100, 400, 1500), shouldCrash: fc.nat(3).map((n) => n === 0) }),
  ),
})

async function simulateBatch({ plans, rounds }, counts) {
  const assertionErrors = []
  let ctx
  let chatServices
  let service
  const harness = {
    callAction: async (name, input) => ctx.find(OwnerActions, name).run(input),
    getChatServices: () => chatServices,
    now: () => service.clock.now(),
    incrementCount(name) {
      counts[name] = (counts[name] ?? 0) + 1
    },
  }
  const histories = plans.map((plan, index) =>
    createHistory(`bot${index}`, plan, {
      ...harness,
      // The service catches driver errors, so a failed assertion must be recorded to fail the test.
      recordAndRethrow(error) {
        error.message += ` ${JSON.stringify({ plan, rounds })}`
        if (error instanceof AssertionError) assertionErrors.push(error)
        throw error
      },
    }),
  )
  const drivers = definePlugin({
    name: 'drivers',
    needs: { delivery: Delivery, presence: Presence },
    setup(context, needs) {
      ctx = context
      chatServices = needs
      ctx.add(Drivers, ...histories.map(({ driver }) => driver))
    },
  })
  service = await startService({
    config: { plugins: Object.fromEntries(DISABLED_PLUGINS.map((name) => [name, false])) },
    plugins: [drivers],
  })
  const mapHistories = (step) => Promise.all(histories.map(step))

  await mapHistories(({ createChat }) => createChat())
  for (const [roundIndex, { seconds, shouldCrash }] of rounds.entries()) {
    await mapHistories(({ runAction }) => runAction(roundIndex))
    await service.clock.pass(seconds * 1000)
    histories.forEach(({ assertNoOverdueRetry }) => assertNoOverdueRetry())
    if (shouldCrash) await service.crash()
  }
  for (let attempt = 0; attempt < 2 * ROUND_COUNT; attempt++) {
    const hasUndelivered = await mapHistories(({ drainMessages }) => drainMessages())
    if (!hasUndelivered.includes(true)) break
    await service.clock.pass(500_000)
  }
  if (assertionErrors[0]) throw assertionErrors[0]
  histories.forEach(({ assertAllDelivered }) => assertAllDelivered())
  expect(service.logged).toEqual([])
  await service.stop()
}

it(`preserves the wake invariants over ${HISTORY_COUNT} random histories`, { timeout: 3_600_000 }, async () => {
  const counts = {}
  // A simulated crash copies the database files, so fsync to a real disk would only slow the test down.
  if (existsSync('/dev/shm')) vi.stubEnv('TMPDIR', '/dev/shm')
  for (const batch of await fc.sample(fc.noBias(batchArbitrary), { numRuns: HISTORY_COUNT / CHATS_PER_BATCH }))
    await simulateBatch(batch, counts)
  // The invariants are tested only if each case occurred often enough.
  for (const name of [...OUTCOMES, 'pauses', 'retries on schedule'])
    expect(counts[name], name).toBeGreaterThan(HISTORY_COUNT / 50)
})
