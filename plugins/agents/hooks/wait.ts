// `hook --wait`: holds a request open until the service has a prompt for the session, also across restarts.
import { hash } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { HookRoutes, postToService } from './service-request.ts'
import { exitWithParent, getEndpointVersion, waitForService } from './service-wait.ts'

/** The agent starts a turn with the hook's stderr if the hook exits with this code. */
const WAKE_EXIT_CODE = 2
const PID_DIRECTORY_NAME = 'waiting-hooks'

/**
 * Resolves with `false` if a newer hook of the session's terminal replaces this one before the service is back. While
 * the service is down, a pid file decides which is the newest.
 */
async function waitAsNewestHook(dataDirectory: string, sessionId: string, staleVersion: string): Promise<boolean> {
  const pidDirectory = join(dataDirectory, PID_DIRECTORY_NAME)
  const pidFile = join(pidDirectory, hash('sha256', `${sessionId}:${process.ppid}`))

  function ownsPidFile(): boolean {
    try {
      return readFileSync(pidFile, 'utf8') === `${process.pid}`
    } catch {
      return false
    }
  }
  function removePidFile(): void {
    if (ownsPidFile()) rmSync(pidFile, { force: true })
  }

  if (!existsSync(dataDirectory)) return false
  mkdirSync(pidDirectory, { recursive: true, mode: 0o700 })
  writeFileSync(pidFile, `${process.pid}`)
  using stack = new DisposableStack()
  process.once('exit', removePidFile)
  stack.defer(() => process.off('exit', removePidFile))
  stack.defer(removePidFile)
  return await waitForService(dataDirectory, staleVersion, pidDirectory, ownsPidFile)
}

function wakeAgent(prompt: unknown): void {
  process.exitCode = WAKE_EXIT_CODE
  console.error(prompt)
}

/** `stopEvent` is the `Stop` that started this hook. If the service was down then, it is sent once that is back. */
export async function waitForWake(dataDirectory: string, sessionId: unknown, stopEvent?: string): Promise<void> {
  // An agent that Backchannel started gets its prompts from its driver.
  if (typeof sessionId !== 'string' || process.env.BACKCHANNEL_MCP_URL) return
  exitWithParent()
  // The default action would skip the `exit` listeners.
  process.once('SIGTERM', () => process.exit(0))
  const body = JSON.stringify({ session_id: sessionId, parent_pid: process.ppid })
  let missedStop: string | undefined
  for (let attemptIndex = 0; ; attemptIndex++) {
    const endpointVersion = getEndpointVersion(dataDirectory)
    if (missedStop) {
      const stopResponse = await postToService(dataDirectory, HookRoutes.event, missedStop).catch(() => undefined)
      if (stopResponse) missedStop = undefined
      if (stopResponse?.hookOutput) return wakeAgent((stopResponse.hookOutput as { reason: string }).reason)
    }
    const response = await postToService(dataDirectory, HookRoutes.wait, body).catch((error: NodeJS.ErrnoException) => {
      // A reset connection shows that the service was still running when the hook started.
      if (attemptIndex === 0 && error.code !== 'ECONNRESET') missedStop = stopEvent
    })
    if (response?.action === 'exit') return
    if (response?.action === 'wake') return wakeAgent(response.prompt)
    if (!(await waitAsNewestHook(dataDirectory, sessionId, endpointVersion))) return
  }
}
