/** The class of a failure. Each interface maps it to its own terms, such as an HTTP status. */
export type ErrorKind =
  'invalid' | 'unauthorized' | 'forbidden' | 'not_found' | 'conflict' | 'too_large' | 'unavailable'

/** A failure that is safe to show. Programs branch on `code`; the message states the cause and the fix. */
export class BackchannelError extends Error {
  readonly kind: ErrorKind
  readonly code: string
  readonly details: object
  override readonly name = 'BackchannelError'

  constructor(kind: ErrorKind, code: string, message: string, details: object = {}) {
    super(message)
    this.kind = kind
    this.code = code
    this.details = details
  }
}

/** Matches by name, because a plugin may have its own copy of this package. */
export function isBackchannelError(error: unknown): error is BackchannelError {
  return error instanceof Error && error.name === 'BackchannelError'
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}
