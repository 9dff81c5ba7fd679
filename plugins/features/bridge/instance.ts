// Supervises one process of a server, or one connection to it, and restarts it with exponential backoff.
import { setMaxListeners } from 'node:events'
import { getErrorMessage } from '../../../kernel/index.ts'
import type { BridgeInstance, Clock, Programs } from '../../contracts/index.ts'
import type { Connection, Tool } from './connection.ts'
import type { LaunchOptions } from './launch.ts'

/** Long enough for `npx` to download the server. */
const START_TIMEOUT_MS = 120_000
const HEALTH_CHECK_TIMEOUT_MS = 10_000
const MAX_BURST_CHECKS = 5
const CHECK_INTERVAL_MS = 1000
/** The restart backoff is reset after this much uptime. */
const BACKOFF_RESET_MS = 60_000

const getRestartDelayMs = (failureCount: number): number => Math.min(1000 * 2 ** failureCount, 60_000)

/** One start of the server, until it fails or is stopped. */
export interface ServerRun {
  /** `undefined` if the run ended before it could accept calls. */
  ready: Promise<Connection | undefined>
  /** Aborts when the run has ended. */
  signal: AbortSignal
  /** Lists the tools as a health check, and fails the run on an error or timeout. */
  checkHealth(): void
  fail(cause: unknown): void
}

export interface ServerInstance {
  getStatus(): BridgeInstance
  /** Returns the current run. During the restart backoff it starts one immediately. */
  ensureRunning(): ServerRun
  stop(): Promise<void>
}

export interface InstanceOptions {
  clock: Clock
  programs: Programs
  getLaunchOptions(): LaunchOptions
  logWarning(errorMessage: string): void
  onTools(tools: Tool[]): void
  onChange(): void
}

export function startInstance({
  clock,
  programs,
  getLaunchOptions,
  logWarning,
  onTools,
  onChange,
}: InstanceOptions): ServerInstance {
  let status: BridgeInstance = { state: 'starting' }
  let currentRun: (ServerRun & { endRun(): void }) | undefined
  let closePromise: Promise<unknown> = Promise.resolve()
  let failureCount = 0
  let cancelRestart = (): void => {}

  function setStatus(newStatus: BridgeInstance): void {
    status = newStatus
    onChange()
  }

  function startRun(): ServerRun {
    cancelRestart()
    const abortController = new AbortController()
    const { signal } = abortController
    // Every pending call adds an abort listener.
    setMaxListeners(0, signal)
    let connection: Connection | undefined
    let runningSince: number | undefined
    let isChecking = true
    let isCheckRequested = false
    let nextCheckAt = 0
    let cancelTimer = clock.after(START_TIMEOUT_MS, () =>
      fail(`The server did not start within ${START_TIMEOUT_MS / 1000} seconds.`),
    )

    function endRun(): void {
      cancelTimer()
      abortController.abort()
      currentRun = undefined
      closePromise = Promise.allSettled([closePromise, connection?.close()]).then(() => {})
    }

    function fail(cause: unknown): void {
      if (signal.aborted) return
      const errorMessage = connection?.formatError(cause) ?? getErrorMessage(cause)
      endRun()
      if (runningSince !== undefined && clock.now() - runningSince >= BACKOFF_RESET_MS) failureCount = 0
      const delayMs = getRestartDelayMs(failureCount++)
      cancelRestart = clock.after(delayMs, startRun)
      if (errorMessage !== status.problem) logWarning(errorMessage)
      setStatus({ state: 'failed', problem: errorMessage, retryAt: clock.now() + delayMs })
    }

    /** Lists the tools. The caller has started the timeout. */
    async function refreshTools(): Promise<void> {
      isCheckRequested = false
      const tools = await connection!.listTools()
      signal.throwIfAborted()
      cancelTimer()
      onTools(tools)
      isChecking = false
      if (isCheckRequested) checkHealth()
    }

    function checkHealth(): void {
      isCheckRequested = true
      if (isChecking || signal.aborted) return
      isChecking = true
      // Checks are rate-limited, because a server may announce a tool list change on every list request.
      nextCheckAt = Math.max(nextCheckAt, clock.now() - MAX_BURST_CHECKS * CHECK_INTERVAL_MS) + CHECK_INTERVAL_MS
      if (nextCheckAt > clock.now()) cancelTimer = clock.after(nextCheckAt - clock.now(), runHealthCheck)
      else runHealthCheck()
    }

    function runHealthCheck(): void {
      cancelTimer = clock.after(HEALTH_CHECK_TIMEOUT_MS, () =>
        fail(`The server did not respond within ${HEALTH_CHECK_TIMEOUT_MS / 1000} seconds.`),
      )
      refreshTools().catch(fail)
    }

    async function connect(): Promise<Connection | undefined> {
      // Wait for `closePromise`: the previous process may hold a port or a lock until it exits.
      const [{ createConnection }, startProgram] = await Promise.all([
        import('./connection.ts'),
        programs.loadSpawner(),
        closePromise,
      ])
      signal.throwIfAborted()
      connection = createConnection(startProgram, getLaunchOptions(), { onCheckNeeded: checkHealth, onExit: fail })
      await connection.open()
      await refreshTools()
      signal.throwIfAborted()
      runningSince = clock.now()
      setStatus({ state: 'running' })
      return connection
    }

    const readyConnection = new Promise<Connection | undefined>((resolve) => {
      signal.addEventListener('abort', () => resolve(undefined))
      connect().then(resolve, fail)
    })
    currentRun = { ready: readyConnection, signal, checkHealth, fail, endRun }
    setStatus({ state: 'starting', problem: status.problem })
    return currentRun
  }

  startRun()
  return {
    getStatus: () => status,
    ensureRunning: () => currentRun ?? startRun(),
    async stop() {
      cancelRestart()
      currentRun?.endRun()
      await closePromise
    },
  }
}
