import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { getConfigDirectory } from './settings.ts'

let lastSessionId: string | undefined

/** The id of the calling conversation, or `undefined` if Claude Code did not start this process. */
export function getSessionId(): string | undefined {
  const initialSessionId = process.env.CLAUDE_CODE_SESSION_ID
  if (!initialSessionId) return undefined
  try {
    // /clear and /resume change the id without restarting this process. Only the parent's session file has the new one.
    const sessionFile = join(getConfigDirectory(), 'sessions', `${process.ppid}.json`)
    const { sessionId } = JSON.parse(readFileSync(sessionFile, 'utf8'))
    if (typeof sessionId === 'string') lastSessionId = sessionId
  } catch {
    // The session file is missing or partly written.
  }
  return lastSessionId ?? initialSessionId
}
