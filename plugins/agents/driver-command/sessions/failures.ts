// Describes a session's failures to the owner.
import type { SessionAdapter, SessionError, SessionFailure } from '../../../contracts/index.ts'
import { formatDateTime, isValidTime } from '../../../lib/format-time.ts'
import type { Needs } from './state.ts'

export const getFailure = (error: unknown): SessionFailure | undefined =>
  (error as Partial<SessionError> | undefined)?.failure

/** Returns the sentences that name the cause of `failure` and its remedy. */
export function summarizeFailure({ title, signInHint }: SessionAdapter, { cause, resetsAt }: SessionFailure): string {
  switch (cause) {
    case 'sign_in':
      // Warnings and alerts are plain text.
      return `${title} is not signed in. ${signInHint.replaceAll('`', '"')}`
    case 'usage_limit':
      return `${title} has reached its usage limit${isValidTime(resetsAt) ? `, which resets on ${formatDateTime(resetsAt)}` : ''}.`
    case 'conversation_locked':
      return `Another ${title} process has this conversation open. Close it there.`
    case 'conversation_missing':
      return `${title} no longer has this conversation.`
    case 'unsupported':
      return `${title} cannot run this.`
    default:
      return `${title} failed.`
  }
}

/** Records a `usage_limit` failure, and returns how its work resumes. Returns undefined for any other failure. */
export function recordUsageLimit(
  { usageLimits }: Needs<'usageLimits'>,
  chatId: string,
  agent: string,
  { cause, resetsAt }: SessionFailure,
): 'deferred' | 'needs_owner' | undefined {
  if (cause !== 'usage_limit') return undefined
  return usageLimits?.recordLimit({ agent, chatId, resetsAt }) ? 'deferred' : 'needs_owner'
}
