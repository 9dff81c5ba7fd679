// The `hook` command.
import { HookRoutes, postToService, readJson, resolveDataDirectory } from './service-request.ts'

/** Limits how long an unresponsive service blocks the agent. A notice is repeated, but a lost `Stop` stalls the queue. */
const DEFAULT_TIMEOUT_MS = 2000
const STOP_TIMEOUT_MS = 8000
/** An allowlist that excludes commands, file contents and answers. `type` is a field of `background_tasks`. */
const FORWARDED_FIELDS = [
  'hook_event_name',
  'session_id',
  'agent_id',
  'tool_name',
  'background_tasks',
  'type',
  'is_replay',
]
const MAX_ERROR_LENGTH = 300

function serializeEvent(event: Record<string, unknown>): string {
  if (event.hook_event_name !== 'StopFailure') return JSON.stringify(event, FORWARDED_FIELDS)
  // Only here do these fields describe an API error. In other events they hold command output or an answer.
  const truncateString = (value: unknown): string | undefined =>
    typeof value === 'string' ? value.slice(0, MAX_ERROR_LENGTH).toWellFormed() : undefined
  const details = {
    error: truncateString(event.error),
    last_assistant_message: truncateString(event.last_assistant_message),
  }
  return JSON.stringify({ ...event, ...details }, [...FORWARDED_FIELDS, ...Object.keys(details)])
}

async function forwardEvent(dataDirectory: string, event: Record<string, unknown>): Promise<void> {
  async function sendRequest(extraFields?: object): Promise<Record<string, unknown>> {
    const timeoutMs = event.hook_event_name === 'Stop' ? STOP_TIMEOUT_MS : DEFAULT_TIMEOUT_MS
    // A repeat blocks nothing, since the terminal shows its prompt, and a service that has just started may be slow.
    const signal = extraFields ? undefined : AbortSignal.timeout(timeoutMs)
    const response = await postToService(dataDirectory, HookRoutes.event, serializeEvent(event), signal)
    if (!response.needsInput) return response
    // Only a connected session's permission request is sent whole. This request lasts until the prompt is answered.
    return postToService(dataDirectory, HookRoutes.permission, JSON.stringify({ ...event, ...extraFields }))
  }
  const response =
    event.hook_event_name === 'PermissionRequest' && !process.env.BACKCHANNEL_MCP_URL
      ? await (
          await import('./permission-request.ts')
        ).repeatWhilePrompting(dataDirectory, event.session_id as string, sendRequest)
      : await sendRequest()
  if (response?.hookOutput) process.stdout.write(`${JSON.stringify(response.hookOutput)}\n`)
}

/** Handles the hook event on stdin. With `shouldWait`, waits for a wake instead of reporting the event. Never rejects. */
export async function runHook(dataDirectoryOption: string | undefined, shouldWait: boolean): Promise<void> {
  if (process.stdin.isTTY) return console.error('An agent runs this command. `backchannel connect` installs it.')
  try {
    const dataDirectory = resolveDataDirectory(dataDirectoryOption)
    const event = await readJson(process.stdin)
    if (!shouldWait) return await forwardEvent(dataDirectory, event)
    const { waitForWake } = await import('./wait.ts')
    const stopEvent = event.hook_event_name === 'Stop' ? serializeEvent({ ...event, is_replay: true }) : undefined
    await waitForWake(dataDirectory, event.session_id, stopEvent)
  } catch {
    // Ignore every error, so that the agent continues as it would without Backchannel.
  }
}
