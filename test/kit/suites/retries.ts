import assert from 'node:assert/strict'
import { Retries, type FailureReason } from '../../../plugins/contracts/index.ts'
import { listMembers, type ContractCoverage } from './coverage.ts'
import { defineContract, type Contract } from './suite.ts'

const coverage: ContractCoverage = {
  services: [listMembers(Retries, { delayMs: true, graceMs: true })],
}

const RETRYABLE_REASONS: FailureReason[] = [
  'sign_in',
  'conversation_access',
  'editor',
  'rate_limited',
  'failed',
  'unanswered',
]
const repeatFailure = (reason: FailureReason, length: number): FailureReason[] => Array.from({ length }, () => reason)

export const retriesContract: Contract = defineContract(
  'retries',
  {
    async 'returns a positive delay or undefined, and the same value after a restart'(test) {
      async function collectDelays(): Promise<(number | undefined)[]> {
        const retries = await test.kernel.use(Retries)
        const delays = RETRYABLE_REASONS.flatMap((reason) =>
          [1, 2, 3, 7].map((length) => retries.delayMs(repeatFailure(reason, length), 'a')),
        )
        return [...delays, retries.graceMs('a')]
      }
      const initialDelays = await collectDelays()
      for (const ms of initialDelays)
        assert.ok(ms === undefined || (ms > 0 && Number.isFinite(ms)), `a delay of ${ms} ms`)
      await test.clock.pass(1234)
      await test.restart()
      assert.deepEqual(await collectDelays(), initialDelays)
    },

    async 'never retries what was cancelled or needs the owner'(test) {
      const retries = await test.kernel.use(Retries)
      for (const finalReason of ['cancelled', 'needs_owner'] as const)
        assert.equal(retries.delayMs(['failed', finalReason], 'a'), undefined)
    },

    async 'stops retrying within 100 failures, the maximum that is stored'(test) {
      const retries = await test.kernel.use(Retries)
      for (const reason of RETRYABLE_REASONS) assert.equal(retries.delayMs(repeatFailure(reason, 100), 'a'), undefined)
    },

    async 'returns a finite grace period'(test) {
      const gracePeriodMs = (await test.kernel.use(Retries)).graceMs('a')
      assert.ok(Number.isFinite(gracePeriodMs), `graceMs returned ${gracePeriodMs}`)
    },

    async 'retries a first transient failure, for at least one reason'(test) {
      const retries = await test.kernel.use(Retries)
      assert.ok(RETRYABLE_REASONS.some((reason) => retries.delayMs([reason], 'a') !== undefined))
    },
  },
  coverage,
)
