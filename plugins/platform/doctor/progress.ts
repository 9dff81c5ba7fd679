import type { WriteStream } from 'node:tty'

const CLEAR_LINE = '\r\x1b[K'

/** If `output` is a terminal, shows the pending checks and the elapsed seconds on one line, until it is disposed. */
export function showProgress(listPendingNames: () => string[], output: WriteStream): Disposable | undefined {
  if (!output.isTTY) return undefined
  const startTime = performance.now()
  const timer = setInterval(() => {
    const seconds = Math.round((performance.now() - startTime) / 1000)
    const line = `Still checking after ${seconds} s: ${listPendingNames().join(', ')}`
    // A line that wraps could not be cleared.
    output.write(CLEAR_LINE + line.slice(0, output.columns - 1))
  }, 1000)
  return {
    [Symbol.dispose]() {
      clearInterval(timer)
      output.write(CLEAR_LINE)
    },
  }
}
