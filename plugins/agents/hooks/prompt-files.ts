// Stores the `PromptFile` of each connected session, so that its hook can read it while the service is down.
import { hash } from 'node:crypto'
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { PromptFile } from '../../contracts/index.ts'

const getRecordPath = (dataDirectory: string, sessionId: string): string =>
  join(dataDirectory, 'connected-terminals', hash('sha256', sessionId))

/** Removes the session's record if `promptFile` is undefined. */
export function savePromptFile(dataDirectory: string, sessionId: string, promptFile: PromptFile | undefined): void {
  const path = getRecordPath(dataDirectory, sessionId)
  if (!promptFile) return rmSync(path, { force: true })
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  writeFileSync(path, JSON.stringify(promptFile), { mode: 0o600 })
}

/** Throws unless the session is connected. */
export const loadPromptFile = (dataDirectory: string, sessionId: string): PromptFile =>
  JSON.parse(readFileSync(getRecordPath(dataDirectory, sessionId), 'utf8'))
