// Limits that a relay between an MCP client and the service, such as a hosted tunnel, puts on requests.
// The relay declares them in the query of its MCP URL, and the `mcp` plugin copies them to each request's `_meta`.

export interface RequestLimits {
  /** A call must have returned by then. */
  maxDurationMs?: number
  /** Of one serialised JSON-RPC response. */
  maxResponseBytes?: number
  /** Shared by all agents and widgets behind the relay. */
  maxRequestsPerMinute?: number
}

export const REQUEST_LIMITS_META_KEY = 'io.backchannel/limits'

/** The limits of the request that carried `meta`. Empty for a direct connection. */
export function getRequestLimits(meta: Record<string, unknown> | undefined): RequestLimits {
  return (meta?.[REQUEST_LIMITS_META_KEY] as RequestLimits | undefined) ?? {}
}

const WAIT_FRACTION = 0.9

/** Shortens `timeoutMs` so that a long poll times out normally before `maxDurationMs` ends the call. */
export function limitWaitTimeout(timeoutMs: number, { maxDurationMs = Infinity }: RequestLimits): number {
  return Math.min(timeoutMs, Math.floor(maxDurationMs * WAIT_FRACTION))
}
