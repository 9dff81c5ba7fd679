import { describe, expect, it, onTestFinished } from 'vitest'
import { getDatabaseTemplate } from './database-template.js'
import { listFeatures, wrapProviders } from './provider-mutation.js'

/** A mutant that makes a case wait is detected by a timeout of this much more than the case's normal duration. */
const TIMEOUT_MARGIN_MS = 500

/** A mutant may make a dependant throw from a timer, which would fail the whole Vitest run. */
function ignoreUncaughtErrors() {
  for (const eventName of ['uncaughtException', 'unhandledRejection']) {
    const listeners = process.listeners(eventName)
    process.removeAllListeners(eventName).on(eventName, () => {})
    onTestFinished(() => {
      process.removeAllListeners(eventName)
      for (const listener of listeners) process.on(eventName, listener)
    })
  }
}

/**
 * Registers each case of `contract` against the built-in provider, and for each feature in `contract.coverage`, a
 * test that some case fails without it. Only the cases that use the feature are run again.
 */
export function registerCoverageTests(contract, createSubject = async () => ({})) {
  const { coverage } = contract
  const caseNames = contract().map(({ name }) => name)
  const features = listFeatures(coverage)
  const baselines = new Map()

  function runCase(caseName, useFeature, timeoutMs) {
    async function createWrappedSubject() {
      const subject = await createSubject()
      const plugins = [...wrapProviders(coverage, useFeature), ...(subject.plugins ?? [])]
      return { ...subject, plugins, database: await getDatabaseTemplate() }
    }
    return contract(createWrappedSubject, { timeoutMs })
      .find(({ name }) => name === caseName)
      .run()
  }

  async function recordBaseline(caseName) {
    const useCounts = new Map()
    const startedAt = performance.now()
    await runCase(caseName, (feature) => useCounts.set(feature, (useCounts.get(feature) ?? 0) + 1))
    return { caseName, useCounts, durationMs: Math.ceil(performance.now() - startedAt) }
  }

  const getBaseline = (caseName) => baselines.getOrInsertComputed(caseName, recordBaseline)
  const listBaselines = () => Array.fromAsync(caseNames, getBaseline)

  async function findFailingCase(feature) {
    const candidates = (await listBaselines())
      .filter(({ useCounts }) => useCounts.has(feature))
      .toSorted((a, b) => b.useCounts.get(feature) - a.useCounts.get(feature))
    ignoreUncaughtErrors()
    for (const { caseName, durationMs } of candidates) {
      try {
        await runCase(caseName, (usedFeature) => usedFeature !== feature, durationMs + TIMEOUT_MARGIN_MS)
      } catch {
        return caseName
      }
    }
    return undefined
  }

  for (const caseName of caseNames) it(caseName, () => getBaseline(caseName))

  describe(`${caseNames[0].split(':')[0]}: the suite`, () => {
    it('declares every hook that the provider calls', async () => {
      const usedFeatures = new Set((await listBaselines()).flatMap(({ useCounts }) => [...useCounts.keys()]))
      const undeclaredFeatures = [...usedFeatures.difference(new Set(features))]
      expect(undeclaredFeatures.filter((feature) => feature.startsWith('hook '))).toEqual([])
    })

    it.for(features)('fails without the %s', async (feature) => {
      expect(await findFailingCase(feature), `no case fails when the ${feature} does nothing`).toBeDefined()
    })
  })
}
