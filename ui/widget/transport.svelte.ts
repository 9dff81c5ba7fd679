// Replaces core/service/transport.svelte.ts in the widget's bundle: sends the same actions as tool calls through the host.
import { App } from '@modelcontextprotocol/ext-apps'
import type { OwnerClient } from '../../plugins/contracts/index.ts'
import { ActionError } from '../core/service/client.ts'
import { emitEvent } from '../core/service/event-bus.ts'

const INITIAL_RETRY_DELAY_MS = 2000
const MAX_RETRY_DELAY_MS = 30_000
/** Distinguishes this widget instance from others that show the same chat. */
const widgetId = String(Math.random())

export const canReachFiles = false
export const connection = $state<{ isLost: boolean; key?: string; hasFailed?: boolean }>({ isLost: false })

export const host = new App({ name: 'Backchannel', version: '1' })
host.ontoolresult = ({ _meta }) => {
  connection.key ??= _meta?.widgetKey as string | undefined
  connection.hasFailed = !connection.key
}
void host.connect()

async function callTool(action: string, input: object, signal?: AbortSignal): Promise<unknown> {
  const result = await host
    .callServerTool(
      { name: 'widget_call', arguments: { key: connection.key, widget: widgetId, action, input } },
      { signal },
    )
    .catch(() => undefined)
  if (result?._meta && 'output' in result._meta) return result._meta.output
  const { error } = (result?.structuredContent ?? {}) as { error?: { code: string; message: string } }
  if (error) throw new ActionError(error.code, error.message, ['internal', 'storage_unavailable'].includes(error.code))
  throw new ActionError('unreachable', 'Backchannel does not answer. Is it running?', true)
}

// A tunnel limits concurrent requests, which agents also need. So calls are serialized, and any action aborts the long
// poll.
let lastCall: Promise<unknown> = Promise.resolve()
let pollController: AbortController | undefined
let isVisible = false
let onVisible: (() => void) | undefined

function enqueueCall(task: () => Promise<unknown>): Promise<unknown> {
  const result = lastCall.then(task)
  lastCall = result.catch(() => {})
  return result
}

export const act = ((name: string, input: object) => {
  pollController?.abort()
  // `postMessage` cannot clone a `$state` proxy.
  const plainInput = $state.snapshot(input)
  return enqueueCall(() => callTool(name, plainInput))
}) as OwnerClient

export function setVisible(value: boolean): void {
  isVisible = value
  if (isVisible) onVisible?.()
  else pollController?.abort()
}

export async function connectEventStream(): Promise<void> {
  // A tunnel counts rejected requests against its rate limit, so retries back off exponentially.
  let retryDelayMs = INITIAL_RETRY_DELAY_MS
  let version = 0
  while (true) {
    while (!isVisible) await new Promise<void>((resolve) => (onVisible = resolve))
    pollController = new AbortController()
    const { signal } = pollController
    try {
      const response = (await enqueueCall(
        async () => signal.aborted || callTool('wait', { after: version }, signal),
      )) as {
        version?: number
      }
      if (response.version === undefined) continue
      connection.isLost = false
      retryDelayMs = INITIAL_RETRY_DELAY_MS
      if (response.version !== version) emitEvent('reset')
      version = response.version
    } catch (error) {
      if (signal.aborted) continue
      // The chat was deleted or the key is invalid. Reloading the chat reports which.
      if (!(error as ActionError).isTemporary) return void emitEvent('reset')
      connection.isLost = true
      await new Promise((resolve) => setTimeout(resolve, retryDelayMs))
      retryDelayMs = Math.min(2 * retryDelayMs, MAX_RETRY_DELAY_MS)
    }
  }
}
