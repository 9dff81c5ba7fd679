// Reads tunnel-client's health server. /readyz covers local state only: it is 200 with a wrong key or no network.
import { readFile } from 'node:fs/promises'
import { text } from 'node:stream/consumers'
import type { Clock } from '../../../contracts/index.ts'
import { requestLoopback } from '../../../lib/loopback-request.ts'

const PROBE_TIMEOUT_MS = 5000
/** Spans several long polls of the control plane. */
const MAX_POLL_AGE_MS = 180_000
const LAST_POLL_METRIC = /^\w*commands_poll_last_successful_timestamp_seconds(?:\{.*\})? +(\S+)/m

export type Health =
  | { state: 'ready' | 'unresponsive' }
  /** May still be starting. `cause` is reported only after `READY_TIMEOUT_MS`. */
  | { state: 'pending'; cause: string }
  | { state: 'disconnected'; cause: string }

const CONNECTION_HINT = 'Check the network, the tunnel id and the key.'
const NOT_READY: Health = { state: 'pending', cause: 'tunnel-client runs but is not ready.' }
const NOT_CONNECTED: Health = { state: 'pending', cause: `tunnel-client has not reached OpenAI. ${CONNECTION_HINT}` }

async function fetchEndpoint(origin: URL, path: string): Promise<{ isOk: boolean; body: string }> {
  const response = await requestLoopback(new URL(path, origin), { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) })
  return { isOk: response.statusCode === 200, body: await text(response) }
}

/** Parses the body of /health/control-plane. Returns `undefined` for an older version that lacks the endpoint. */
function parseControlPlaneHealth(body: string): Health | undefined {
  let report: { status?: unknown; reason_code?: unknown } | null
  try {
    report = JSON.parse(body)
  } catch {
    return undefined
  }
  if (typeof report?.status !== 'string') return undefined
  if (report.status === 'ok') return { state: 'ready' }
  if (report.status === 'unknown') return NOT_CONNECTED
  const reason = typeof report.reason_code === 'string' && report.reason_code ? report.reason_code : report.status
  return { state: 'disconnected', cause: `tunnel-client cannot reach OpenAI (${reason}). ${CONNECTION_HINT}` }
}

/** Returns the probe for one tunnel-client process, which writes the origin of its health server to `urlFile`. */
export function createHealthProbe(clock: Clock, urlFile: string): () => Promise<Health> {
  let lastPoll = { timestamp: 0, observedAt: -Infinity }

  /** The metric keeps its value when the connection is lost, so it counts only while it advances. */
  async function readHealthFromMetrics(origin: URL): Promise<Health> {
    const timestamp = Number(LAST_POLL_METRIC.exec((await fetchEndpoint(origin, '/metrics')).body)?.[1])
    if (timestamp > 0 && timestamp !== lastPoll.timestamp) lastPoll = { timestamp, observedAt: clock.now() }
    return clock.now() - lastPoll.observedAt < MAX_POLL_AGE_MS ? { state: 'ready' } : NOT_CONNECTED
  }

  async function readHealth(origin: URL): Promise<Health> {
    if (!(await fetchEndpoint(origin, '/readyz')).isOk) return NOT_READY
    const { body } = await fetchEndpoint(origin, '/health/control-plane')
    return parseControlPlaneHealth(body) ?? readHealthFromMetrics(origin)
  }

  return async () => {
    const origin = URL.parse((await readFile(urlFile, 'utf8').catch(() => '')).trim())
    return origin ? readHealth(origin).catch((): Health => ({ state: 'unresponsive' })) : NOT_READY
  }
}
