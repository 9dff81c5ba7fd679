// Simulates unattended nights on the real plugins. Only the agents, the check's processes and Git are replaced.
import { existsSync } from 'node:fs'
import * as fc from 'fast-check'
import { expect, it, vi } from 'vitest'
import { createTempDirectory } from '../../support/directories.js'
import { startService } from '../../support/service.js'
import { createNight, OWNER_ACTIONS } from './night.js'
import { TURN_BEHAVIORS } from './night-agent.js'
import { CHECK_BEHAVIORS, createHarness, REVIEW_BEHAVIORS } from './night-harness.js'

const NIGHT_COUNT = Number(process.env.NIGHTS ?? 250)
/** The number of chats that share one service, clock and crash schedule. */
const NIGHTS_PER_BATCH = 50
/** The number of chats that share a pair of agents, and so their usage limits. */
const NIGHTS_PER_AGENT = 2
const ROUND_COUNT = 5
const MINUTE_MS = 60_000
/** Longer than all the waits that the behaviors of one agent's chats can add up to. */
const SETTLE_MS = 7 * 24 * 60 * MINUTE_MS
const MAX_MORNING_ATTEMPTS = 12

const DISABLED_PLUGINS = ['transcript', 'journals', 'search', 'statistics', 'attachments', 'widget', 'notifications']
  .concat([
    'driver-browser',
    'bridge',
    'tunnel',
    'hooks',
    'connect',
    'backup',
    'timeline',
    'rollout',
    'drafts',
    'autostart',
    'importer',
    'codexify-import',
    'goal-report',
  ])
  .map((name) => [name, false])

const createFixedLengthArray = (length, item) => fc.array(item, { minLength: length, maxLength: length })
const createSequence = (length, values) => createFixedLengthArray(length, fc.constantFrom(...values))
const createChance = (count) => fc.nat(count - 1).map((value) => value === 0)
const batchArbitrary = fc.record({
  plans: createFixedLengthArray(
    NIGHTS_PER_BATCH,
    fc.record({
      goals: createFixedLengthArray(2, fc.record({ hasReviewer: createChance(4), hasFallback: createChance(3) })),
      ownerActions: createSequence(ROUND_COUNT, OWNER_ACTIONS),
      turns: createSequence(3, TURN_BEHAVIORS),
      checks: createSequence(2, CHECK_BEHAVIORS),
      reviews: createSequence(2, REVIEW_BEHAVIORS),
    }),
  ),
  rounds: createFixedLengthArray(
    ROUND_COUNT,
    fc.record({
      minutes: fc.constantFrom(0.2, 0.6, 1, 3, 3, 12, 45),
      shouldCrash: createChance(4),
      isWakingOff: createChance(4),
    }),
  ),
})

async function simulateBatch({ plans, rounds }, directory, counts) {
  const harness = createHarness(counts)
  const nights = plans.map((plan, index) => createNight(harness, plan, Math.floor(index / NIGHTS_PER_AGENT)))
  const config = { projects: { app: directory }, plugins: Object.fromEntries(DISABLED_PLUGINS) }
  const service = await startService({ config, plugins: harness.createPlugins(nights) })
  harness.clock = service.clock
  const mapNights = (step) => Promise.all(nights.map(step))

  async function crash(isWakingOff) {
    harness.isRunning = false
    await service.crash(() => {
      harness.isWakingOff = isWakingOff
      service.configure({ ...config, agentChat: { automation: { enabled: !isWakingOff } } })
    })
    harness.incrementCount('crashes')
  }

  await mapNights((night) => night.queueGoals())
  for (const [roundIndex, { minutes, shouldCrash, isWakingOff }] of rounds.entries()) {
    await service.clock.pass(minutes * MINUTE_MS)
    if (shouldCrash || harness.isWakingOff) await crash(isWakingOff)
    await mapNights((night) => night.runOwnerAction(roundIndex))
  }
  if (harness.isWakingOff) await crash(false)

  for (let attempt = 0; attempt < MAX_MORNING_ATTEMPTS; attempt++) {
    await service.clock.pass(SETTLE_MS)
    if (!(await mapNights((night) => night.resolveNeeds())).includes(true)) break
  }
  if (harness.violations[0]) throw harness.violations[0]
  nights.forEach((night) => night.assertFinished())
  expect(service.logged.filter(({ level }) => level >= 40).map(({ msg, err }) => `${msg}: ${err?.stack}`)).toEqual([])
  harness.isRunning = false
  await service.close()
}

it(`preserves the goal invariants over ${NIGHT_COUNT} random nights`, { timeout: 3_600_000 }, async () => {
  const counts = {}
  // A simulated crash copies the database files, so fsync to a real disk would only slow the test down.
  if (existsSync('/dev/shm')) vi.stubEnv('TMPDIR', '/dev/shm')
  // A module that loads during a batch would take real time, while the fake clock runs on.
  await import('../../../plugins/features/goal-check/verify.ts')
  const directory = createTempDirectory()
  const numRuns = Math.ceil(NIGHT_COUNT / NIGHTS_PER_BATCH)
  for (const batch of await fc.sample(fc.noBias(batchArbitrary), { numRuns }))
    await simulateBatch(batch, directory, counts)

  if (process.env.NIGHTS) console.log(counts)
  // The invariants are tested only if each case occurred often enough.
  for (const name of [...TURN_BEHAVIORS, ...CHECK_BEHAVIORS, ...REVIEW_BEHAVIORS, 'cancelled checks', 'fallback turns'])
    expect(counts[name], name).toBeGreaterThan(NIGHT_COUNT / 100)
})
