import type { ElementHandle } from 'playwright-core'
import { createRateLimiter, type RateLimiter } from '../rate-limiter.ts'
import { pollUntil, type Job } from '../jobs.ts'
import type { CompanionStore } from '../store.ts'
import { createPageReader, type Tab, type PageReader } from './tab.ts'
import { buildMatchers } from './matchers.ts'

/** The operations of one job on one tab. */
export interface PageSession extends PageReader {
  job: Job
  tab: Tab
  store: CompanionStore
  rateLimiter: RateLimiter
  timeouts: Job['settings']['waitsMs']
  /** `pollUntil` with the job's abort signal. `timeoutMs` defaults to `timeouts.control`. */
  waitUntil<T>(check: () => Promise<T | false | undefined>, timeoutMs?: number): Promise<T | undefined>
  /** Returns whether the element existed. */
  clickElement(pendingElement: Promise<ElementHandle | undefined>): Promise<boolean>
}

export function createPageSession(job: Job, tab: Tab, store: CompanionStore): PageSession {
  const { waitsMs: timeouts, pausesMs } = job.settings
  tab.page.setDefaultTimeout(timeouts.control)
  job.onStall(() => tab.page.close().catch(() => {}))
  return {
    ...createPageReader(tab.page, buildMatchers(job.settings)),
    job,
    tab,
    store,
    timeouts,
    rateLimiter: createRateLimiter(store, pausesMs),
    waitUntil: (check, timeoutMs = timeouts.control) => pollUntil(check, timeoutMs, job.signal),
    async clickElement(pendingElement) {
      const element = await pendingElement
      job.signal.throwIfAborted()
      await element?.click()
      void element?.dispose().catch(() => {})
      return !!element
    },
  }
}
