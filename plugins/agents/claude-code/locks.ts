// Claude Code does not lock a conversation, but each of its processes names its own in `sessions/<pid>.json`.
import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { AgentEnvironment, TerminalSupport } from '../../contracts/index.ts'
import { getConfigDirectory } from './settings.ts'

export const getSessionsDirectory = (environment?: AgentEnvironment): string =>
  join(getConfigDirectory(environment), 'sessions')

async function readHolderPid(path: string, sessionId: string): Promise<number | undefined> {
  const { pid, procStart, sessionId: openSessionId } = JSON.parse(await readFile(path, 'utf8'))
  if (openSessionId !== sessionId || !Number.isInteger(pid) || pid <= 0) return undefined
  if (process.platform !== 'linux' || !procStart) return pid
  // A killed process leaves its file, and its pid may be reused. `procStart` is the `starttime` field.
  return (await readFile(`/proc/${pid}/stat`, 'utf8')).includes(` ${procStart} `) ? pid : undefined
}

export async function listHolderPids(sessionId: string, environment?: AgentEnvironment): Promise<number[]> {
  const directory = getSessionsDirectory(environment)
  const names = (await readdir(directory).catch(() => [])).filter((name) => /^\d+\.json$/.test(name))
  const pids = await Promise.all(names.map((name) => readHolderPid(join(directory, name), sessionId).catch(() => {})))
  return pids.filter((pid) => pid !== undefined)
}

export const terminal: TerminalSupport = {
  buildResumeArgs: (sessionId) => ['--resume', sessionId],
  locks: { getDirectory: getSessionsDirectory, listHolderPids },
}
