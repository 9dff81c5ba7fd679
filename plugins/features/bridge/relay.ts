// Forwards one tool call from an agent to a server.
import { BackchannelError } from '../../../kernel/index.ts'
import type { Clock, Progress, ToolCall } from '../../contracts/index.ts'
import type { CallToolResult, Tool } from './connection.ts'
import type { ServerInstance, ServerRun } from './instance.ts'

export interface RelayRequest {
  server: string
  tool: Tool
  args: Record<string, unknown>
  call: ToolCall
  timeoutSeconds: number
  /** Whether no other call is waiting for the same instance. */
  isOnlyPendingCall(): boolean
}

const UNKNOWN_OUTCOME_NOTICE = 'It may have taken effect: check before you repeat it.'

/** `message` must not include the server's error output, which only the owner may see. */
const createRelayError = (code: string, message: string): BackchannelError =>
  new BackchannelError('unavailable', code, message)

export const createUnavailableError = (server: string): BackchannelError =>
  createRelayError(
    'server_unavailable',
    `The server "${server}" is not running, so nothing was done. Try once more, then tell the owner: Settings → Tools says why.`,
  )

export async function relayCall(
  clock: Clock,
  instance: ServerInstance,
  request: RelayRequest,
): Promise<CallToolResult> {
  const run = instance.ensureRunning()
  const result = await attemptCall(clock, run, request)
  if (result !== 'expired') return result
  run.fail('The HTTP session has expired.')
  const retryResult = await attemptCall(clock, instance.ensureRunning(), request)
  if (retryResult === 'expired') throw createUnavailableError(request.server)
  return retryResult
}

async function attemptCall(clock: Clock, run: ServerRun, request: RelayRequest): Promise<CallToolResult | 'expired'> {
  const { server, tool, args, call, timeoutSeconds } = request
  const abortController = new AbortController()
  const abort = (): void => abortController.abort()
  const aborted = new Promise<undefined>((resolve) =>
    abortController.signal.addEventListener('abort', () => resolve(undefined)),
  )
  let hasTimedOut = false
  let cancelTimer = (): void => {}
  function restartTimer(): void {
    cancelTimer()
    cancelTimer = clock.after(timeoutSeconds * 1000, () => {
      hasTimedOut = true
      abort()
    })
  }

  function handleProgress(progress: Progress): void {
    restartTimer()
    call.reportProgress?.(progress)
  }

  restartTimer()
  for (const signal of [call.signal, run.signal]) signal.addEventListener('abort', abort)
  try {
    const connection = call.signal.aborted ? undefined : await Promise.race([run.ready, aborted])
    if (!connection) throw createUnavailableError(server)
    return await connection
      .callTool(tool, args, { signal: abortController.signal, onprogress: handleProgress })
      .catch(() => {
        // A client may cancel before the timeout, so a cancellation also triggers a health check, unless other pending
        // calls could delay the response.
        if (!call.signal.aborted || request.isOnlyPendingCall()) run.checkHealth()
        if (call.signal.aborted)
          throw createRelayError('cancelled', `The call was cancelled. ${UNKNOWN_OUTCOME_NOTICE}`)
        if (hasTimedOut)
          throw createRelayError(
            'timeout',
            `The call was silent for ${timeoutSeconds} s and was ended. ${UNKNOWN_OUTCOME_NOTICE}`,
          )
        throw createRelayError(
          'server_failed',
          `The server "${server}" failed during this call. ${UNKNOWN_OUTCOME_NOTICE}`,
        )
      })
  } finally {
    cancelTimer()
    for (const signal of [call.signal, run.signal]) signal.removeEventListener('abort', abort)
  }
}
