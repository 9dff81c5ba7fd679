// Lets the `PermissionRequest` hook of a connected session wait for the owner's decision across restarts.
import { readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { PromptFile } from '../../contracts/index.ts'
import { loadPromptFile } from './prompt-files.ts'
import { exitWithParent, getEndpointVersion, waitForService } from './service-wait.ts'

/** A terminal shows its prompt shortly after it starts the hook. */
const PROMPT_TIMEOUT_MS = 500

type Response = Record<string, unknown>

function isPromptOpen({ path, marker }: PromptFile): boolean {
  try {
    const content = readFileSync(path, 'utf8')
    // The file is empty while it is being rewritten.
    return !content || content.includes(marker)
  } catch {
    return false
  }
}

/**
 * Calls `sendRequest` again after each start of the service, until it has a response. Resolves with `undefined` if the
 * prompt closes while the service is down, and rejects if the session is not connected then.
 */
export async function repeatWhilePrompting(
  dataDirectory: string,
  sessionId: string,
  sendRequest: (extraFields?: object) => Promise<Response>,
): Promise<Response | undefined> {
  const requestedAt = Date.now()
  for (let extraFields; ; extraFields = { first_requested_at: requestedAt }) {
    // The first request may only have timed out, so its repeat does not wait for a restart.
    const endpointVersion = extraFields ? getEndpointVersion(dataDirectory) : ''
    const response = await sendRequest(extraFields).catch(() => undefined)
    if (response && response.action !== 'reconnect') return response
    const promptFile = loadPromptFile(dataDirectory, sessionId)
    // A hook that waits without an open prompt could be hiding one.
    const isNeeded = (): boolean => isPromptOpen(promptFile)
    if (!isNeeded()) await sleep(Math.max(0, requestedAt + PROMPT_TIMEOUT_MS - Date.now()))
    using _parentWatcher = exitWithParent()
    if (!(await waitForService(dataDirectory, endpointVersion, dirname(promptFile.path), isNeeded))) return undefined
  }
}
