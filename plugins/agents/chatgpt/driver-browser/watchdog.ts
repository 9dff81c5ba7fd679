import type { PluginContext } from '../../../../kernel/index.ts'
import type { Clock } from '../../../contracts/index.ts'
import type { CompanionController } from './controller.ts'

const RESTART_DELAY_MS = 30_000
const MAX_IMMEDIATE_STARTS = 3

/** Returns a function that starts the companion if needed. Backs off after `MAX_IMMEDIATE_STARTS` rapid starts. */
export function createWatchdog(
  controller: CompanionController,
  clock: Clock,
  { signal, log }: PluginContext,
): () => void {
  let startTimes: number[] = []
  let cancelRetry = (): void => {}
  signal.addEventListener('abort', () => cancelRetry())

  function scheduleRetry(): void {
    cancelRetry()
    if (!signal.aborted) cancelRetry = clock.after(RESTART_DELAY_MS, ensureRunning)
  }

  function ensureRunning(): void {
    if (signal.aborted) return
    startTimes = [...startTimes.filter((startTime) => startTime > clock.now() - RESTART_DELAY_MS), clock.now()]
    const isRestartingTooOften = startTimes.length > MAX_IMMEDIATE_STARTS
    const attempt = isRestartingTooOften ? controller.attach().then(scheduleRetry) : controller.ensureRunning()
    attempt.then(
      () => signal.aborted && controller.detach(),
      (err: unknown) => {
        log.warn({ err }, 'the browser companion did not start')
        scheduleRetry()
      },
    )
  }
  return ensureRunning
}
