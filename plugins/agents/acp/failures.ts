import { RequestError, type StopReason } from '@agentclientprotocol/sdk'
import { getErrorMessage } from '../../../kernel/index.ts'
import type { SessionError, SessionFailure } from '../../contracts/index.ts'
import { createSessionError } from '../../lib/session-error.ts'

export const ERROR_CODES = {
  authRequired: -32000,
  resourceNotFound: -32002,
  methodNotFound: -32601,
  invalidParams: -32602,
}

/** Some agents use the model provider's HTTP status as the error code. */
const CAUSES_BY_CODE: Record<number, SessionFailure['cause']> = {
  [ERROR_CODES.authRequired]: 'sign_in',
  401: 'sign_in',
  429: 'usage_limit',
}

const STOP_REASON_MESSAGES = new Map<StopReason, string>([
  ['refusal', 'The model refused to continue.'],
  ['max_tokens', 'The turn reached the model’s token limit.'],
  ['max_turn_requests', 'The turn reached the agent’s limit of model requests.'],
])

/** An unknown `stopReason` is a failure, since only `end_turn` means that the agent has finished. */
export function findStopFailure(stopReason: StopReason): SessionFailure | undefined {
  if (stopReason === 'end_turn' || stopReason === 'cancelled') return undefined
  const message =
    STOP_REASON_MESSAGES.get(stopReason) ?? `The turn ended with the unknown stopReason ${JSON.stringify(stopReason)}.`
  return { cause: 'other', message }
}

export function describeFailure(error: unknown): SessionFailure {
  if (!(error instanceof RequestError))
    return (error as Partial<SessionError>).failure ?? { cause: 'other', message: getErrorMessage(error) }
  // The SDKs report an agent's exception as "Internal error", with its message in `data`.
  const details = typeof error.data === 'string' ? error.data : Object(error.data).details
  const message = typeof details === 'string' ? `${error.message}: ${details}` : error.message
  return { cause: CAUSES_BY_CODE[error.code] ?? 'other', message }
}

export function throwSessionError(error: unknown): never {
  throw createSessionError(describeFailure(error))
}
