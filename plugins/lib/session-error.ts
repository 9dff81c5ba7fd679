import type { SessionError, SessionFailure } from '../contracts/index.ts'

export const createSessionError = (failure: SessionFailure): SessionError =>
  Object.assign(new Error(failure.message), { failure })
