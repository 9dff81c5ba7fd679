import { afterEach, beforeEach, expect, it, vi } from 'vitest'
import { showProgress } from '../../plugins/platform/doctor/progress.ts'

beforeEach(() => vi.useFakeTimers())
afterEach(() => vi.useRealTimers())

const createOutput = (isTTY) => ({ isTTY, columns: 40, write: vi.fn() })

it('rewrites one line of a terminal each second, within its width, and clears it at the end', () => {
  const output = createOutput(true)
  const pendingNames = ['database', 'notifications']
  const progress = showProgress(() => pendingNames, output)
  vi.advanceTimersByTime(1000)
  pendingNames.pop()
  vi.advanceTimersByTime(1000)
  progress[Symbol.dispose]()
  vi.advanceTimersByTime(1000)
  expect(output.write.mock.calls.flat()).toEqual([
    '\r\x1b[KStill checking after 1 s: database, not',
    '\r\x1b[KStill checking after 2 s: database',
    '\r\x1b[K',
  ])
})

it('writes nothing to a pipe', () => {
  const output = createOutput(false)
  showProgress(() => ['database'], output)
  vi.advanceTimersByTime(5000)
  expect(output.write).not.toHaveBeenCalled()
})
