import { syncBuiltinESMExports } from 'node:module'
import * as fc from 'fast-check'
import { afterAll, vi } from 'vitest'

// The same cases on every run. SEED=<n> generates other cases.
fc.configureGlobal({ seed: Number(process.env.SEED ?? 1) })

// The worker's next test file runs in the same process.
afterAll(() => {
  vi.useRealTimers().restoreAllMocks().unstubAllEnvs().unstubAllGlobals()
  syncBuiltinESMExports()
})
