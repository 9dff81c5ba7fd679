// The daemon does not identify a terminal that joins a loaded thread, so its process is found by its command line.
import { basename } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { listTerminalProcesses, type TerminalProcess } from '../../../lib/process-table.ts'
import { signalProcess } from '../../../lib/processes.ts'

const EXIT_POLL_INTERVAL_MS = 250
const THREAD_ID_PATTERN = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i

/**
 * The terminals that name `threadId`. If there is none although one `hasJoined`, it used a picker, and the result has
 * each candidate: those started with `resume`, or else all that name no thread.
 */
export function selectJoinedTerminals(processes: TerminalProcess[], threadId: string, hasJoined: boolean): number[] {
  const terminals = processes.filter(({ argv }) => basename(argv[0]!) === 'codex')
  const unnamedTerminals = terminals.filter(({ argv }) => hasJoined && !argv.some((arg) => THREAD_ID_PATTERN.test(arg)))
  const candidateGroups = [
    terminals.filter(({ argv }) => argv.includes(threadId)),
    unnamedTerminals.filter(({ argv }) => argv.includes('resume')),
    unnamedTerminals,
  ]
  return candidateGroups.find((group) => group.length > 0)?.map(({ pid }) => pid) ?? []
}

/** Resolves with `true` once none is left, or with `false` if the one that `hasJoined` is not found. */
export async function waitForJoinedTerminals(
  threadId: string,
  hasJoined: boolean,
  signal: AbortSignal,
): Promise<boolean> {
  const pids = selectJoinedTerminals(await listTerminalProcesses(), threadId, hasJoined)
  // Only its parent is notified of a process's exit.
  while (pids.some((pid) => signalProcess(pid, 0)))
    await sleep(EXIT_POLL_INTERVAL_MS, undefined, { signal, ref: false })
  signal.throwIfAborted()
  return pids.length > 0 || !hasJoined
}
