// Claude Code keeps the state of each of its processes in `sessions/<pid>.json`.
import { readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { PromptFile, TerminalState } from '../../../contracts/index.ts'
import { getSessionsDirectory } from '../locks.ts'

const MAX_FILE_BYTES = 64 * 1024

export interface SessionFile {
  pid: number
  sessionId: string
  cwd: string
  /** `cli` for the interactive program. */
  entrypoint?: string
  status?: string
  waitingFor?: string
}

const getPath = (pid: number): string => join(getSessionsDirectory(), `${pid}.json`)

export const getPromptFile = (pid: number): PromptFile => ({ path: getPath(pid), marker: '"status":"waiting"' })

/** Returns `undefined` if the file is missing, partly written or invalid. */
export function readSessionFile(pid: number): SessionFile | undefined {
  try {
    const path = getPath(pid)
    if (statSync(path).size > MAX_FILE_BYTES) return undefined
    const file = JSON.parse(readFileSync(path, 'utf8')) as SessionFile
    const isValid = file.pid === pid && typeof file.cwd === 'string'
    return isValid && typeof file.sessionId === 'string' ? file : undefined
  } catch {
    return undefined
  }
}

/** Returns `undefined` while a menu such as `/config` is open, which hides the state of the turn. */
export function getTerminalState({ status, waitingFor }: SessionFile): TerminalState | undefined {
  if (status === 'waiting') return waitingFor === 'dialog open' ? undefined : 'prompting'
  return status === 'busy' ? 'running' : 'idle'
}
