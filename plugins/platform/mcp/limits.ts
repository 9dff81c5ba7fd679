// Enforces the limits that a relay declares, for every tool and resource. A relay drops a request that exceeds them without a reply.
import { BackchannelError } from '../../../kernel/index.ts'
import { BLOCKS, META, type Clock, type ToolCall, type ToolExtension, type ToolResult } from '../../contracts/index.ts'
import { getRequestLimits, REQUEST_LIMITS_META_KEY, type RequestLimits } from '../../lib/request-limits.ts'

const LIMIT_NAMES = ['maxDurationMs', 'maxResponseBytes', 'maxRequestsPerMinute'] as const
/** Reserved for the JSON-RPC envelope and the `notice`. */
const ENVELOPE_BYTES = 16 * 1024
/** Node's timers overflow above this. */
const MAX_LIMIT = 2 ** 31 - 1

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

function parseLimits(query: URLSearchParams): RequestLimits | undefined {
  let limits: RequestLimits | undefined
  for (const name of LIMIT_NAMES) {
    if (!query.has(name)) continue
    const value = Number(query.get(name))
    if (!Number.isInteger(value) || value < 1 || value > MAX_LIMIT) {
      const message = `The query parameter ${name} must be an integer from 1 to ${MAX_LIMIT}.`
      throw new BackchannelError('invalid', 'invalid_input', message)
    }
    limits = { ...limits, [name]: value }
  }
  return limits
}

/** Copies the limits in `queryString` to the `_meta` of each request in `body`, replacing any that the client sent. */
export function attachRequestLimits(body: unknown, queryString: string): void {
  const limits = queryString ? parseLimits(new URLSearchParams(queryString)) : undefined
  for (const message of [body].flat()) {
    if (!isObject(message) || !isObject(message.params)) continue
    if (limits) message.params._meta ??= {}
    const meta = message.params._meta
    if (!isObject(meta)) continue
    if (limits) meta[REQUEST_LIMITS_META_KEY] = limits
    else delete meta[REQUEST_LIMITS_META_KEY]
  }
}

/** Throws `result_too_large` if `content`, serialised, exceeds the `maxResponseBytes` of the request that carried `meta`. */
export function assertResponseFits(content: unknown, meta: Record<string, unknown> | undefined): void {
  const { maxResponseBytes } = getRequestLimits(meta)
  if (maxResponseBytes === undefined) return
  const byteCount = Buffer.byteLength(JSON.stringify(content)) + ENVELOPE_BYTES
  if (byteCount <= maxResponseBytes) return
  throw new BackchannelError(
    'too_large',
    'result_too_large',
    `The request was carried out, but its result has ${byteCount} bytes and this connection carries at most ${maxResponseBytes}. Ask for a smaller part.`,
  )
}

/** The parts of a tool result as they are sent: the JSON is sent as text and, without blocks, as structured content too. */
function listSentParts({ [BLOCKS]: blocks = [], [META]: meta, ...result }: ToolResult): unknown[] {
  return [JSON.stringify(result), blocks.length > 0 ? blocks : result, meta]
}

/** Must be the outermost extension, so that the others see its `signal` and it sees their results. */
export function createLimitsExtension(clock: Clock): ToolExtension {
  async function runWithTimeout(
    call: ToolCall,
    next: () => Promise<ToolResult>,
    timeoutMs: number,
  ): Promise<ToolResult> {
    const controller = new AbortController()
    const timeout = Promise.withResolvers<never>()
    call.signal = AbortSignal.any([call.signal, controller.signal])
    const cancelTimer = clock.after(timeoutMs, () => {
      const message = `The call was cancelled after ${timeoutMs / 1000} s, the limit of this connection. It may have taken effect: check before you repeat it, and run long work in the background.`
      timeout.reject(new BackchannelError('unavailable', 'deadline_exceeded', message))
      controller.abort()
    })
    try {
      return await Promise.race([timeout.promise, next()])
    } finally {
      cancelTimer()
    }
  }

  async function runWithLimits(call: ToolCall, next: () => Promise<ToolResult>): Promise<ToolResult> {
    const { maxDurationMs } = getRequestLimits(call.meta)
    const result = await (maxDurationMs === undefined ? next() : runWithTimeout(call, next, maxDurationMs))
    assertResponseFits(listSentParts(result), call.meta)
    return result
  }

  return { around: (call, next) => (REQUEST_LIMITS_META_KEY in call.meta ? runWithLimits(call, next) : next()) }
}
