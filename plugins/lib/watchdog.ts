// A shell process that terminates a child's process group if this process is killed. POSIX only.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { buildMinimalEnvironment } from './child-environment.ts'

/**
 * When stdin closes, even because the service was killed, sends SIGTERM to process group `$1`, then SIGKILL after 2 s.
 */
const WATCHDOG_SCRIPT = `read _; kill -s TERM -- "-$1"; n=0
while kill -s 0 -- "-$1"; do [ $((n += 1)) -gt 40 ] && kill -s KILL -- "-$1" && break; sleep 0.05; done`

export interface Watchdog {
  /** Resolves when the watchdog has exited, or has failed to start. */
  exited: Promise<unknown>
  /** Terminates the process group now. */
  terminateGroup(): Promise<unknown>
  /** Ends the watchdog without signalling the process group. */
  cancel(): void
}

export function startWatchdog(groupId: number): Watchdog {
  const child = spawn('/bin/sh', ['-c', WATCHDOG_SCRIPT, 'backchannel-guard', `${groupId}`], {
    stdio: ['pipe', 'ignore', 'ignore'],
    env: buildMinimalEnvironment(),
    detached: true,
  })
  const exited = once(child, 'exit').catch(() => {})
  // `stdin` is missing if the spawn failed with EMFILE.
  child.stdin?.on('error', () => {})
  return {
    exited,
    terminateGroup() {
      child.stdin?.end()
      return exited
    },
    cancel() {
      if (child.pid) child.kill('SIGKILL')
    },
  }
}
