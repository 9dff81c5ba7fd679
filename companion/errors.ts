import type { UnsentReason, WakeOutcome } from '../plugins/contracts/index.ts'

/** A job failure for which it is certain that no message was sent. */
export class UnsentError extends Error {
  readonly reason: UnsentReason
  readonly retryAfterMs?: number

  constructor(reason: UnsentReason, message: string, retryAfterMs?: number) {
    super(message)
    this.reason = reason
    this.retryAfterMs = retryAfterMs
  }
}

export class AccountMismatchError extends UnsentError {
  constructor() {
    const message = 'The browser is signed in to a different ChatGPT account from the paired one.'
    super('sign_in', `${message} Sign in to that one, or pair the chat again.`)
  }
}

/** Returns only the first line of the message, because Playwright appends page content. */
export const summarizeError = (error: unknown): string =>
  (error instanceof Error ? error.message : String(error)).split('\n')[0]!.replace(/^\w+\.\w+: (Error: )?/, '')

export function toUnsentOutcome(error: unknown): WakeOutcome {
  if (!(error instanceof UnsentError)) return { kind: 'unsent', reason: 'failed', message: summarizeError(error) }
  return { kind: 'unsent', reason: error.reason, message: error.message, retryAfterMs: error.retryAfterMs }
}
