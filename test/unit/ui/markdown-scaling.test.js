// Compares CPU times within one thread, so that neither the machine's speed nor its load decides the result.
import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { buildMarkdownTree } from '../../../ui/core/markdown/tree.ts'
import { buildFallingQuotes, renderTags, repeatTo, SLOW_UNITS } from './markdown-support.js'

const SMALL_LENGTH = 1500
const SIZE_FACTOR = 32
/** Linear growth gives 1, and quadratic growth `SIZE_FACTOR`. */
const MAX_COST_RATIO = 6
/** Covers the granularity of the CPU clock. */
const CLOCK_TOLERANCE_MICROSECONDS = 10_000
const MAX_ATTEMPTS = 4

function measureCpuMicroseconds(text, repeatCount) {
  const start = process.threadCpuUsage()
  for (let index = 0; index < repeatCount; index++) buildMarkdownTree(text)
  const { user, system } = process.threadCpuUsage(start)
  return user + system
}

/** One large text must cost about as much as `SIZE_FACTOR` small ones. A garbage collection can skew one measurement, so it is retried. */
function expectLinearGrowth(buildText) {
  const smallText = buildText(SMALL_LENGTH)
  const largeText = buildText(SMALL_LENGTH * SIZE_FACTOR)
  let ratio = Infinity
  for (let attempt = 0; attempt < MAX_ATTEMPTS && ratio > MAX_COST_RATIO; attempt++) {
    const smallCost = measureCpuMicroseconds(smallText, SIZE_FACTOR)
    ratio = (measureCpuMicroseconds(largeText, 1) - CLOCK_TOLERANCE_MICROSECONDS) / Math.max(1, smallCost)
  }
  expect(ratio).toBeLessThanOrEqual(MAX_COST_RATIO)
}

it('renders any repeated pattern in time that grows about linearly', async () => {
  const token = fc.constantFrom(...SLOW_UNITS, ...'* ** _ ~~ ` ``` \\ \\) ] ) | - + 1. a 字 \n \n\n \t'.split(' '))
  const pattern = fc.array(token, { minLength: 1, maxLength: 4 }).map((tokens) => tokens.join(''))
  // Two halves, so that the second can close what the first opens.
  const buildText = (first, second) => (length) => repeatTo(first, length / 2) + repeatTo(second, length / 2)
  await fc.assert(
    fc.property(pattern, pattern, (first, second) => expectLinearGrowth(buildText(first, second))),
    { numRuns: SLOW_UNITS.length + 20, examples: SLOW_UNITS.map((unit) => [unit, unit]), endOnFailure: true },
  )
})

it('renders quotes of decreasing depth in time that grows about linearly', () => {
  expectLinearGrowth((length) => buildFallingQuotes(Math.floor(Math.sqrt(length)) - 5))
})

it('shows a message as plain text beyond 100,000 characters or 10,000 elements', () => {
  for (const text of [repeatTo('**a** b ', 2 ** 20), repeatTo('- a\n', 60_000)]) {
    expect(renderTags(text).replaceAll('</p><p>', '') === `<p>${text}</p>`).toBe(true)
  }
})
