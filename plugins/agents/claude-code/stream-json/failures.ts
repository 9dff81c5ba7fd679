import type { SessionFailure } from '../../../contracts/index.ts'
import { asString } from '../../../lib/text.ts'
import type { ResultMessage } from './protocol.ts'

const STARTUP_CAUSES: Record<string, SessionFailure['cause']> = {
  resume_target_not_found: 'conversation_missing',
  session_held_by_background: 'conversation_locked',
  cli_version_too_old: 'unsupported',
}

const getErrorText = ({ result, errors }: ResultMessage): string =>
  asString(result) || [errors].flat().filter(asString).join('\n') || 'Claude Code failed without an error message.'

export const classifyStartupFailure = (result: ResultMessage): SessionFailure => ({
  cause: STARTUP_CAUSES[result.startup_failure_reason ?? ''] ?? 'other',
  message: getErrorText(result),
  isPromptUnread: true,
})

/** What the messages of a turn have shown before its result. */
export interface FailureEvidence {
  /** The `error` of the last assistant message. */
  apiError?: string
  hasModelResponded: boolean
  /** The reset time of the plan limit that rejects requests. */
  resetsAt?: number
}

export function classifyTurnFailure(result: ResultMessage, evidence: FailureEvidence): SessionFailure {
  const { apiError, hasModelResponded, resetsAt } = evidence
  const failure = { message: getErrorText(result), isPromptUnread: apiError !== undefined && !hasModelResponded }
  if (apiError === 'authentication_failed') return { ...failure, cause: 'sign_in' }
  // `rate_limit` alone is also reported for throttling, which passes without a reset.
  if (result.api_error === 'usage_limit_reached' || (apiError === 'rate_limit' && resetsAt)) {
    return { ...failure, cause: 'usage_limit', resetsAt }
  }
  return { ...failure, cause: 'other' }
}
