import type { SessionFailure } from '../../../contracts/index.ts'
import { createSessionError } from '../../../lib/session-error.ts'
import { asString } from '../../../lib/text.ts'
import { METHOD_NOT_FOUND, RpcError } from '../rpc-client.ts'
import type { Turn, TurnError } from './protocol.ts'

/** Codex gives all of these errors the same code, so only their text distinguishes them. */
const CAUSE_PATTERNS: [RegExp, SessionFailure['cause']][] = [
  [/already has an active writer/, 'conversation_locked'],
  [/no rollout found|thread not found|invalid (session|thread) id|is archived/, 'conversation_missing'],
]
const UNKNOWN_SYNTAX_PATTERN = /^Invalid request: ((?:unknown (?:variant|field)|missing field) `[^`]*`)/

function classifyRpcError({ code, message }: RpcError): SessionFailure {
  const unknownSyntax = code === METHOD_NOT_FOUND ? message : UNKNOWN_SYNTAX_PATTERN.exec(message)?.[1]
  if (unknownSyntax) {
    return { cause: 'unsupported', message: `This version of Codex is too old (${unknownSyntax}). Update Codex.` }
  }
  return { cause: CAUSE_PATTERNS.find(([pattern]) => pattern.test(message))?.[1] ?? 'other', message }
}

/** Rethrows an error response as a `SessionError`, and any other error unchanged. */
export function throwSessionError(error: unknown): never {
  throw error instanceof RpcError ? createSessionError({ ...classifyRpcError(error), isPromptUnread: true }) : error
}

/** A missing or unknown `status` is a failure. */
export const getTurnStatus = ({ status }: Partial<Turn>): Turn['status'] =>
  status === 'completed' || status === 'interrupted' ? status : 'failed'

/** `resetsAt` is the time at which the exhausted windows reset. A spend cap has none, so it is no `usage_limit`. */
export function classifyTurnError(error: TurnError | null | undefined, resetsAt: number | undefined): SessionFailure {
  const message = asString(error?.message) ?? 'Codex reported no cause.'
  const info = error?.codexErrorInfo ?? {}
  if (info === 'usageLimitExceeded') return { cause: 'usage_limit', message, resetsAt }
  const isUnauthorized =
    typeof info === 'string' ? info === 'unauthorized' : Object.values(info)[0]?.httpStatusCode === 401
  return { cause: isUnauthorized ? 'sign_in' : 'other', message }
}
