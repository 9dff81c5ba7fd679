import { expect, it, onTestFinished, vi } from 'vitest'
import { loadKernel } from '../../../plugins/lib/host/load-kernel.ts'
import clockPlugin from '../../../plugins/platform/clock/index.ts'
import { Clock } from '../../../plugins/contracts/index.ts'
import { createTempDirectory } from '../../support/directories.js'
import { createTestLog } from '../../support/log.js'

const DAY_MS = 24 * 3600_000

it('supports delays above the setTimeout maximum, and cancels timers when it stops', async () => {
  const kernel = await loadKernel({ home: createTempDirectory(), plugins: [clockPlugin], log: createTestLog().log })
  const clock = await kernel.use(Clock)
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const firedTimers = []
  for (const dayCount of [30, 40]) clock.after(dayCount * DAY_MS, () => firedTimers.push(dayCount))
  const cancelTimer = clock.after(30 * DAY_MS, () => firedTimers.push('cancelled'))

  vi.advanceTimersByTime(29 * DAY_MS)
  cancelTimer()
  expect(firedTimers).toEqual([])
  vi.advanceTimersByTime(DAY_MS)
  await kernel.stop()
  vi.advanceTimersByTime(20 * DAY_MS)
  expect(firedTimers).toEqual([30])
})
