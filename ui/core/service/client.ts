import type { OwnerClient } from '../../../plugins/contracts/index.ts'

/** Longer than a long poll. */
const TIMEOUT_MS = 35_000

export class ActionError extends Error {
  readonly code: string
  /** A network or server error, so the request may be retried. */
  readonly isTemporary: boolean

  constructor(code: string, message: string, isTemporary: boolean) {
    super(message)
    this.code = code
    this.isTemporary = isTemporary
  }
}

export interface ClientOptions {
  origin?: string
  token(): string | undefined
  headers?: Record<string, string>
  /** Aborts the client's requests. */
  signal?: AbortSignal
  onResponse?(response: Response, errorCode?: string): void
}

/** Creates the typed client of the owner API. It rejects only with `ActionError`. */
export function createClient({ origin = '', token, headers, signal, onResponse }: ClientOptions): OwnerClient {
  return async (name, input) => {
    const response = await fetch(`${origin}/api/${name}`, {
      method: 'POST',
      headers: {
        ...headers,
        authorization: `Bearer ${encodeURIComponent(token() ?? '')}`,
        'content-type': 'application/json',
      },
      body: JSON.stringify(input),
      signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]),
    }).catch(() => undefined)
    const body = await response?.json().catch(() => undefined)
    if (response) onResponse?.(response, body?.error?.code)
    if (response?.ok && body) return body
    if (response && body?.error?.code)
      throw new ActionError(body.error.code, body.error.message, response.status >= 500)
    if (response?.status === 413)
      throw new ActionError('request_too_large', 'A proxy refused this as too large.', false)
    throw new ActionError('unreachable', 'Backchannel does not answer. Is it running?', true)
  }
}
