// The app's transport: sends actions to the service and receives its event stream.
import type { EventBatch } from '../../../plugins/contracts/index.ts'
import { appBuild, reloadOutdatedApp } from './app-build.ts'
import { createClient, type ClientOptions } from './client.ts'
import { session } from './session.svelte.ts'
import { emitEvent, listTopics, onEvent } from './event-bus.ts'

const RETRY_DELAYS_MS = [200, 500, 1000, 2000]
const CONNECT_TIMEOUT_MS = 4000
const CLOCK_CHECK_INTERVAL_MS = 2000
/** How long to use long polling before retrying the WebSocket. */
const POLLING_DURATION_MS = 60_000

/** Whether attachment URLs are reachable. False in the widget's transport. */
export const canReachFiles: boolean = true
export const connection = $state({ isLost: false })

/** The event cursor. Before the stream starts, it is the lowest `event-cursor` header of any response. */
let cursor: number | undefined
let streamController: AbortController | undefined

const clientOptions: ClientOptions = {
  token: () => session.token,
  headers: appBuild ? { 'backchannel-app': appBuild } : {},
  onResponse({ status, ok, headers }, errorCode) {
    if (errorCode === 'app_outdated') void reloadOutdatedApp()
    if (status === 401) session.handleTokenRejected()
    if (ok) session.handleTokenAccepted()
    const responseCursor = Number(headers.get('event-cursor'))
    if (responseCursor && !streamController) cursor = Math.min(cursor ?? responseCursor, responseCursor)
  },
}
export const act = createClient(clientOptions)

/** Calls `listener` whenever the app's topics differ from the last ones, starting from `topics`. */
function watchTopics(topics: string[], listener: (topics: string[]) => void): () => void {
  return onEvent('topicsChanged', () => {
    if (JSON.stringify(listTopics()) === JSON.stringify(topics)) return
    topics = listTopics()
    listener(topics)
  })
}

function dispatchBatch(batch: EventBatch): void {
  cursor = batch.cursor
  if (batch.reset) emitEvent('reset')
  for (const { type, data, topic } of batch.events) emitEvent(type, data, topic)
}

/** Resolves when the socket closes, with whether it received any message. */
function streamBySocket(signal: AbortSignal): Promise<boolean> {
  const socket = new WebSocket(`${location.origin.replace('http', 'ws')}/api/events`)
  let hasReceivedMessage = false
  let unacknowledgedChangeCount = 0
  let stopWatchingTopics: (() => void) | undefined
  return new Promise((resolve) => {
    const closeSocket = (): void => {
      socket.onmessage = null
      socket.onopen = null
      socket.onclose = null
      stopWatchingTopics?.()
      // The cursor may have passed events of a topic whose replay never arrived. Cursor 0 yields a reset.
      if (unacknowledgedChangeCount > 0) cursor = 0
      unacknowledgedChangeCount = 0
      socket.close()
      signal.removeEventListener('abort', closeSocket)
      resolve(hasReceivedMessage)
    }
    const connectTimer = setTimeout(closeSocket, CONNECT_TIMEOUT_MS)
    signal.addEventListener('abort', closeSocket)
    socket.onclose = closeSocket
    socket.onopen = () => {
      socket.send(JSON.stringify({ token: session.token, after: cursor ?? 0, topics: listTopics() }))
      stopWatchingTopics = watchTopics(listTopics(), (topics) => {
        unacknowledgedChangeCount++
        socket.send(JSON.stringify({ after: cursor ?? 0, topics }))
      })
    }
    socket.onmessage = ({ data }) => {
      clearTimeout(connectTimer)
      if (!hasReceivedMessage) markConnected()
      hasReceivedMessage = true
      const batch: EventBatch = JSON.parse(data)
      if (batch.topics) unacknowledgedChangeCount--
      dispatchBatch(batch)
    }
  })
}

/** A change of topics aborts the poll and keeps the cursor, so that the next poll covers the new topics from there. */
async function pollOnce(streamSignal: AbortSignal): Promise<void> {
  const topics = listTopics()
  const pollController = new AbortController()
  const stopWatchingTopics = watchTopics(topics, () => pollController.abort())
  const signal = AbortSignal.any([streamSignal, pollController.signal])
  try {
    const batch = await createClient({ ...clientOptions, signal })('events.poll', { after: cursor ?? 0, topics })
    if (!signal.aborted) dispatchBatch(batch)
  } catch (error) {
    if (!signal.aborted) throw error
  } finally {
    stopWatchingTopics()
  }
}

/** The fallback for proxies without WebSocket support. Rejects if the service is unreachable. */
async function streamByPolling(signal: AbortSignal): Promise<void> {
  // A long poll may block, so confirm connectivity first with a request that returns immediately.
  await act('service.status', {})
  markConnected()
  const deadline = Date.now() + POLLING_DURATION_MS
  while (Date.now() < deadline && !signal.aborted) await pollOnce(signal)
}

function markConnected(): void {
  connection.isLost = false
  emitEvent('connected')
}

/** Starts or restarts the event stream. It resumes from `cursor`, so no event is missed. */
export async function connectEventStream(): Promise<void> {
  streamController?.abort()
  streamController = new AbortController()
  const { signal } = streamController
  let failureCount = 0
  while (session.token && !signal.aborted) {
    try {
      if (!(await streamBySocket(signal)) && !signal.aborted) await streamByPolling(signal)
      failureCount = 0
    } catch {
      if (!signal.aborted && ++failureCount > 1) connection.isLost = true
    }
    await new Promise((resolve) =>
      setTimeout(resolve, RETRY_DELAYS_MS[Math.min(failureCount, RETRY_DELAYS_MS.length - 1)]),
    )
  }
}

// After system sleep or a network change, a socket can be half-open.
function reconnect(): void {
  if (streamController && !document.hidden) void connectEventStream()
}

addEventListener('online', reconnect)
addEventListener('offline', reconnect)
document.addEventListener('visibilitychange', reconnect)
addEventListener('pageshow', ({ persisted }) => {
  if (persisted) reconnect()
})

// System sleep fires no event on a visible page, so detect it by the clock jump.
let lastTickAt = Date.now()
setInterval(() => {
  if (Date.now() - lastTickAt > 3 * CLOCK_CHECK_INTERVAL_MS) reconnect()
  lastTickAt = Date.now()
}, CLOCK_CHECK_INTERVAL_MS)
