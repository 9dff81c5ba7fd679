import { setTimeout } from 'node:timers/promises'
import { isBackchannelError, type Logger } from '../../../kernel/index.ts'
import type { Db } from '../../contracts/index.ts'

/** Real time, not the clock service's: free disk space does not follow a test's fake clock. */
const RETRY_DELAY_MS = 250

const isStorageUnavailable = (error: unknown): boolean =>
  isBackchannelError(error) && error.code === 'storage_unavailable'

/** Once `stopSignal` aborts, each remaining write gets one last attempt. */
export function createRetryingWriter(write: Db['write'], stopSignal: AbortSignal, log: Logger): RetryingWriter {
  let lastWrite: Promise<unknown> = Promise.resolve()

  async function retryWrite<T>(work: () => T): Promise<T> {
    for (let attemptCount = 1; ; attemptCount++) {
      const isLastAttempt = stopSignal.aborted
      try {
        return await write(work)
      } catch (error) {
        if (isLastAttempt || !isStorageUnavailable(error)) throw error
        if (attemptCount === 1) log.warn({ err: error }, `a write failed; retrying every ${RETRY_DELAY_MS} ms`)
      }
      await setTimeout(RETRY_DELAY_MS, undefined, { signal: stopSignal }).catch(() => {})
    }
  }

  return {
    writeWithRetry(work) {
      const result = lastWrite.then(() => retryWrite(work))
      lastWrite = result.catch(() => {})
      return result
    },
    waitForWrites: () => lastWrite,
  }
}

interface RetryingWriter extends Pick<Db, 'writeWithRetry'> {
  /** Resolves when every write requested so far has been committed or rejected. */
  waitForWrites: () => Promise<unknown>
}
