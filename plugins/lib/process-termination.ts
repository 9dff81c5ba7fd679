// Terminates the processes that a predicate selects from the process table.
import { setTimeout } from 'node:timers/promises'
import { listProcesses, type ProcessEntry } from './process-table.ts'
import { signalProcess, signalProcessTree } from './processes.ts'

const SIGTERM_GRACE_MS = 3000
const TERMINATION_TIMEOUT_MS = 7000
const POLL_INTERVAL_MS = 50

/** A child process that leads a process group. */
export interface GroupLeader {
  pid: number
  isAlive(): boolean
}

/**
 * Sends SIGTERM to `leader`'s tree and to each process that `isTarget` selects, then SIGKILL after `SIGTERM_GRACE_MS`.
 * It waits on the operating system, so it uses real time and not the clock service.
 */
export async function terminateProcesses(
  isTarget: (entry: ProcessEntry, entries: ProcessEntry[]) => boolean,
  leader?: GroupLeader,
  platform: NodeJS.Platform = process.platform,
): Promise<void> {
  const startedAt = performance.now()
  for (let pollCount = 0; performance.now() - startedAt < TERMINATION_TIMEOUT_MS; pollCount++) {
    // If listing fails, for example with EMFILE, the leader's group must still be signalled.
    const entries = await listProcesses(platform).catch(() => [])
    // An agent may have started the service itself.
    const targets = entries.filter((entry) => entry.pid !== process.pid && isTarget(entry, entries))
    const groupId = leader?.isAlive() ? leader.pid : undefined
    if (targets.length === 0 && groupId === undefined) return

    if (pollCount === 0 || performance.now() - startedAt >= SIGTERM_GRACE_MS) {
      const signal = pollCount === 0 ? 'SIGTERM' : 'SIGKILL'
      if (groupId !== undefined) await signalProcessTree(groupId, signal, platform)
      for (const target of targets) if (target.groupId !== groupId) signalProcess(target.pid, signal)
    }
    await setTimeout(POLL_INTERVAL_MS)
  }
}
