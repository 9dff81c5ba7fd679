import { isDeepStrictEqual } from 'node:util'
import { getErrorMessage } from '../../../../kernel/index.ts'
import type { Clock, Programs, TunnelStatus } from '../../../contracts/index.ts'
import { waitForTimeout } from '../../../lib/clock-wait.ts'
import { createHealthProbe } from './health.ts'
import type { LaunchOptions } from './launch.ts'
import { startClient, type ClientProcess } from './client-process.ts'

const INITIAL_PROBE_DELAY_MS = 250
/** tunnel-client does not push health changes, so it is polled. */
const PROBE_INTERVAL_MS = 10_000
const MAX_FAILED_PROBES = 3
/** How long the client may stay unready before an error is reported. Its first long poll may take 30 s. */
const READY_TIMEOUT_MS = 45_000
/** The restart backoff resets after the client has run this long. */
const BACKOFF_RESET_MS = 60_000
const RESTART_BACKOFF_SECONDS = [1, 2, 5, 15, 30, 60]

export type TunnelState = Omit<TunnelStatus, 'tunnelId'>

export interface SupervisorOptions {
  clock: Clock
  programs: Programs
  /** Called at each probe, so that a changed token or key restarts the client. */
  buildLaunchOptions(): Promise<LaunchOptions>
  setState(state: TunnelState): void
  signal: AbortSignal
}

/** Keeps tunnel-client running until `signal` aborts, and resolves once it has exited. */
export async function superviseClient({
  clock,
  programs,
  buildLaunchOptions,
  setState,
  signal,
}: SupervisorOptions): Promise<void> {
  const startProgram = await programs.loadSpawner()
  let lastError: string | undefined
  let failureCount = 0

  /** Returns the failure message, or `undefined` if `signal` aborted or `launchOptions` changed. */
  async function monitorClient(client: ClientProcess, launchOptions: LaunchOptions): Promise<string | undefined> {
    const exitController = new AbortController()
    void client.exitReason.then((reason) => exitController.abort(reason))
    const stopSignal = AbortSignal.any([signal, exitController.signal])
    const probeHealth = createHealthProbe(clock, launchOptions.urlFile)
    let readyAt = clock.now()
    let failedProbeCount = 0
    for (let delayMs = INITIAL_PROBE_DELAY_MS; ; delayMs = Math.min(delayMs * 2, PROBE_INTERVAL_MS)) {
      await waitForTimeout(clock, delayMs, stopSignal)
      const health = stopSignal.aborted ? undefined : await probeHealth()
      const currentOptions = await buildLaunchOptions().catch(() => launchOptions)
      if (signal.aborted || !isDeepStrictEqual(currentOptions, launchOptions)) return undefined
      if (!health || exitController.signal.aborted) return exitController.signal.reason
      failedProbeCount = health.state === 'unresponsive' ? failedProbeCount + 1 : 0
      if (failedProbeCount === MAX_FAILED_PROBES) return 'tunnel-client stopped responding.'
      const isOverdue = clock.now() - readyAt >= READY_TIMEOUT_MS
      if (health.state === 'ready') {
        readyAt = clock.now()
        lastError = undefined
        delayMs = PROBE_INTERVAL_MS
      } else if (health.state === 'disconnected' || (health.state === 'pending' && isOverdue)) {
        lastError = [health.cause, ...client.getRecentOutput()].join('\n')
      }
      setState({ state: health.state === 'ready' ? 'ready' : 'connecting', problem: lastError })
    }
  }

  async function runClient(): Promise<string | undefined> {
    const launchOptions = await buildLaunchOptions()
    if (signal.aborted) return undefined
    const client = startClient(startProgram, launchOptions)
    setState({ state: 'connecting', problem: lastError })
    const cause = await monitorClient(client, launchOptions).finally(client.stop)
    return cause && [cause, ...client.getRecentOutput()].join('\n')
  }

  while (!signal.aborted) {
    const startedAt = clock.now()
    const failure = await runClient().catch(getErrorMessage)
    if (!failure || signal.aborted) continue
    if (clock.now() - startedAt >= BACKOFF_RESET_MS) failureCount = 0
    const backoffMs = RESTART_BACKOFF_SECONDS[Math.min(failureCount++, RESTART_BACKOFF_SECONDS.length - 1)]! * 1000
    lastError = failure
    setState({ state: 'failed', problem: lastError, retryAt: clock.now() + backoffMs })
    await waitForTimeout(clock, backoffMs, signal)
  }
}
