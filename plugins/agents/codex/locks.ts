// The writer of a thread holds an `flock` on `thread-writer-locks/<id>.lock`. A killed process leaves the file.
import { execFile } from 'node:child_process'
import { readFile, stat } from 'node:fs/promises'
import { join } from 'node:path'
import type { AgentEnvironment, TerminalSupport } from '../../contracts/index.ts'
import { buildMinimalEnvironment } from '../../lib/child-environment.ts'
import { getConfigDirectory } from './settings.ts'

const LSOF_TIMEOUT_MS = 5000
/** A line of `/proc/locks`. Captures the pid and the inode. */
const LOCK_PATTERN = /^\d+: FLOCK +\w+ +WRITE +(\d+) \w+:\w+:(\d+) /gm

const getDirectory = (environment: AgentEnvironment): string =>
  join(getConfigDirectory(environment), 'thread-writer-locks')

/** Empty on Windows, where only Codex's refusal to resume the thread reveals the lock. */
async function listHolderPids(threadId: string, environment: AgentEnvironment): Promise<number[]> {
  const path = join(getDirectory(environment), `${threadId}.lock`)
  const stats = await stat(path, { bigint: true }).catch(() => undefined)
  if (!stats || process.platform === 'win32') return []
  if (process.platform === 'linux') {
    const locks = [...(await readFile('/proc/locks', 'utf8')).matchAll(LOCK_PATTERN)]
    return locks.filter(([, , inode]) => inode === `${stats.ino}`).map(([, pid]) => Number(pid))
  }
  const options = { env: buildMinimalEnvironment(), timeout: LSOF_TIMEOUT_MS }
  // `lsof` exits with 1 if no process has the file open.
  const output = await new Promise<string>((resolve) =>
    execFile('/usr/sbin/lsof', ['-t', '--', path], options, (_, stdout) => resolve(stdout)),
  )
  return output.match(/\d+/g)?.map(Number) ?? []
}

export const terminal: TerminalSupport = {
  buildResumeArgs: (threadId) => ['resume', threadId],
  locks: { getDirectory, listHolderPids, isShared: true, releaseHint: 'Codex may keep it locked for another minute.' },
}
