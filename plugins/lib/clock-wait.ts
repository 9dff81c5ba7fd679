import type { Clock } from '../contracts/index.ts'

/** Resolves after `timeoutMs`, when `signal` aborts, or when the callback that it adds to `listeners` is called. */
export function waitForTimeout(
  clock: Clock,
  timeoutMs: number,
  signal: AbortSignal,
  listeners?: Set<() => void>,
): Promise<void> {
  if (signal.aborted) return Promise.resolve()
  return new Promise((resolve) => {
    const cancelTimer = clock.after(timeoutMs, endWait)
    function endWait(): void {
      cancelTimer()
      signal.removeEventListener('abort', endWait)
      listeners?.delete(endWait)
      resolve()
    }
    signal.addEventListener('abort', endWait)
    listeners?.add(endWait)
  })
}
