// Runs browser jobs serially, with a timeout for each phase.
import { setTimeout as sleep } from 'node:timers/promises'
import type { CompanionSettings } from '../plugins/contracts/index.ts'
import { UnsentError } from './errors.ts'

const ABORT_GRACE_MS = 5000

/** The client that requested a job. */
export interface Caller {
  settings: CompanionSettings
  /** Aborts when the client cancels the call or disconnects. */
  signal: AbortSignal
  hasCancelled(): boolean
  reportPhase(phaseName: string): void
  requestPrompt(): Promise<string>
}

export interface Job extends Omit<Caller, 'reportPhase'> {
  /** Resets the job's timeout on first entry to a phase. `timeoutMs` applies if it exceeds `waitsMs.phase`. */
  enterPhase(phaseName: string, timeoutMs?: number): void
  /** Sets the handler for a job that ignores its timeout. `handler` must make the pending operation reject. */
  onStall(handler: () => unknown): void
}

async function runWithTimeout<T>(caller: Caller, work: (job: Job) => Promise<T>): Promise<T> {
  const timeoutController = new AbortController()
  const enteredPhases = new Set<string>()
  let timer: NodeJS.Timeout | undefined
  let forceAbort = (): unknown => undefined

  function resetTimeout(phaseName: string, timeoutMs: number): void {
    clearTimeout(timer)
    timer = setTimeout(() => {
      timeoutController.abort(new UnsentError('failed', `The browser timed out in phase: ${phaseName}.`))
      timer = setTimeout(() => forceAbort(), Math.min(ABORT_GRACE_MS, timeoutMs))
    }, timeoutMs)
  }

  const signal = AbortSignal.any([caller.signal, timeoutController.signal])
  const job: Job = {
    ...caller,
    signal,
    enterPhase(phaseName, timeoutMs = 0) {
      if (enteredPhases.has(phaseName) || timeoutController.signal.aborted) return
      enteredPhases.add(phaseName)
      caller.reportPhase(phaseName)
      resetTimeout(phaseName, Math.max(timeoutMs, caller.settings.waitsMs.phase))
    },
    onStall(handler) {
      forceAbort = handler
    },
  }
  try {
    signal.throwIfAborted()
    resetTimeout('Starting', caller.settings.waitsMs.phase)
    return await work(job)
  } catch (error) {
    throw signal.aborted ? signal.reason : error
  } finally {
    clearTimeout(timer)
  }
}

export function createJobQueue() {
  let queueTail: Promise<unknown> = Promise.resolve()
  return {
    run<T>(caller: Caller, work: (job: Job) => Promise<T>): Promise<T> {
      const result = queueTail.then(() => runWithTimeout(caller, work))
      queueTail = result.catch(() => {})
      return result
    },
    /** Resolves when all currently queued jobs have finished. */
    waitUntilIdle: (): Promise<unknown> => queueTail,
  }
}

/** Polls `check` with backoff and returns its first truthy result, or `undefined` after `timeoutMs`. */
export async function pollUntil<T>(
  check: () => Promise<T | false | undefined> | T | false | undefined,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<T | undefined> {
  const deadline = performance.now() + timeoutMs
  for (let intervalMs = 15; ; intervalMs = Math.min(intervalMs * 1.3, 400)) {
    signal?.throwIfAborted()
    const isLastAttempt = performance.now() >= deadline
    const result = await check()
    if (result || isLastAttempt) return result || undefined
    await sleep(Math.min(intervalMs, Math.max(0, deadline - performance.now())))
  }
}
