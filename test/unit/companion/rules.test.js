import * as fc from 'fast-check'
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest'
import { createRequestBlocker } from '../../../companion/request-blocking.ts'
import { createRateLimiter, parseRetryAfterMs } from '../../../companion/rate-limiter.ts'
import { createJobQueue } from '../../../companion/jobs.ts'
import { openStore } from '../../../companion/store.ts'
import { listFallbackCandidates } from '../../../companion/page/choices.ts'
import { isSubsequence } from '../../../companion/page/draft.ts'
import { BrowserConfig } from '../../../plugins/agents/chatgpt/driver-browser/config.ts'
import { createTempDirectory } from '../../support/directories.js'

describe("a job's timeout", () => {
  afterEach(() => vi.useRealTimers())

  it('is reset by a new phase, but not by a repeated one', async () => {
    vi.useFakeTimers()
    const caller = { settings: { waitsMs: { phase: 30_000 } }, signal: new AbortController().signal, reportPhase() {} }
    let job
    const jobResult = createJobQueue()
      .run(
        caller,
        (startedJob) => new Promise((_, reject) => (job = startedJob).signal.addEventListener('abort', reject)),
      )
      .catch((error) => error)
    for (const phase of ['Opening', 'Typing']) {
      await vi.advanceTimersByTimeAsync(29_000)
      job.enterPhase(phase)
    }
    await vi.advanceTimersByTimeAsync(29_000)
    job.enterPhase('Opening')
    job.enterPhase('Typing')
    expect(job.signal.aborted).toBe(false)
    await vi.advanceTimersByTimeAsync(1000)
    expect(await jobResult).toMatchObject({ reason: 'failed', message: expect.stringContaining('Typing') })
  })
})

describe('request blocking', () => {
  const origin = 'https://chatgpt.com'
  const filterBlocked = (blockList, paths) =>
    paths.filter((path) => createRequestBlocker({ blockList, origin })(new URL(path, origin)))
  const ESSENTIAL_PATHS = [
    '/',
    '/c/abc',
    '/api/auth/session',
    '/backend-api/f/conversation',
    '/backend-api/conversations/abc',
  ]

  it('blocks registration and list requests by default, and never an essential request', () => {
    const listPaths = ['/ces/v1/rgstr', '/backend-api/conversations?offset=0', '/backend-api/gizmos/g/conversations']
    expect(
      filterBlocked(BrowserConfig.properties.requestBlockList.default, [...listPaths, '/app.js', ...ESSENTIAL_PATHS]),
    ).toEqual(listPaths)
    expect(filterBlocked(['.*'], ESSENTIAL_PATHS)).toEqual([])
  })

  it('matches in linear time, and reports the index of an invalid pattern', () => {
    expect(filterBlocked(['/(a+)+$'], [`/${'a'.repeat(5000)}!`])).toEqual([])
    expect(() => filterBlocked(['ok', '(?=x'], ['/'])).toThrow('requestBlockList.1')
  })
})

it('falls back only to lower choices, and never from an unknown choice', () => {
  const formatCandidates = (choice) =>
    listFallbackCandidates(choice).map(({ model, effort }) => [model, effort].join(' ').trim())
  expect(formatCandidates({ model: 'gpt-6-astra', effort: 'max' }).slice(0, 3)).toEqual([
    'gpt-6-astra max',
    'gpt-6-sol max',
    'gpt-5.6-sol max',
  ])
  expect(formatCandidates({ model: 'GPT-5.6 Sol', effort: 'low' })).toEqual(['gpt-5.6-sol low', 'gpt-5.5-sol low'])
  expect(formatCandidates({ model: 'gpt-6', effort: 'max' }).slice(0, 3)).toEqual([
    'gpt-6 max',
    'gpt-5.6-sol max',
    'gpt-6 xhigh',
  ])
  expect(formatCandidates({ effort: 'medium' })).toEqual(['medium', 'low'])
  expect(formatCandidates({ model: '6.2', effort: 'high' })).toEqual(['gpt-6.2 high'])
})

it('recognises a truncated prompt as a subsequence, but never one with added text', async () => {
  await fc.assert(
    fc.property(fc.string(), fc.nat(), (prompt, offset) => {
      expect(isSubsequence(prompt.slice(0, offset % 12), prompt)).toBe(true)
      expect(isSubsequence(`${prompt.slice(0, offset % 12)}x${prompt.slice(offset % 12)}`, prompt)).toBe(false)
    }),
  )
})

it('reads Retry-After as seconds or a date, up to a day', () => {
  const headers = ['90', 'Thu, 01 Jan 1970 00:01:00 GMT', '99999999999', 'soon', undefined]
  expect(headers.map((header) => parseRetryAfterMs(header, 0))).toEqual([
    90_000,
    60_000,
    86_400_000,
    undefined,
    undefined,
  ])
})

function createTestRateLimiter() {
  const store = openStore(createTempDirectory())
  vi.useFakeTimers()
  onTestFinished(() => {
    vi.useRealTimers()
    store.close()
  })
  return createRateLimiter(store, { load: 180_000, unavailable: 600_000, rateLimit: 900_000 })
}

it('doubles the load interval for a low-priority wake', () => {
  const rateLimiter = createTestRateLimiter()
  rateLimiter.acquirePageLoad(false)
  vi.advanceTimersByTime(180_000)
  expect(() => rateLimiter.acquirePageLoad(false, true)).toThrow(expect.objectContaining({ retryAfterMs: 180_000 }))
  expect(() => rateLimiter.acquirePageLoad(false)).not.toThrow()
})

it('extends no cooldown when the clock is set back', () => {
  const rateLimiter = createTestRateLimiter()
  const matchCooldown = (retryAfterMs) => expect.objectContaining({ reason: 'cooldown', retryAfterMs })
  rateLimiter.acquirePageLoad(false)
  rateLimiter.recordRateLimit('300')
  vi.setSystemTime(Date.now() - 86_400_000)
  expect(() => rateLimiter.acquirePageLoad(false)).toThrow(matchCooldown(180_000))
  vi.advanceTimersByTime(180_000)
  expect(rateLimiter.assertNotRateLimited).toThrow(matchCooldown(120_000))
  expect(() => rateLimiter.acquirePageLoad(false)).not.toThrow()
})
