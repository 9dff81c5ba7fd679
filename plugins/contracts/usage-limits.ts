import { event, service, Type } from '../../kernel/index.ts'
import { action } from './owner-actions.ts'

/** An agent that refuses work. Send it no prompt or steer, and start no session of it. */
export interface ActiveLimit {
  agent: string
  /** In the future. It is later than the reported reset if that was in the past. */
  until: number
}

/** Its provider defers the wakes of every chat of a limited agent, as the deferrer `usage-limit`. */
export interface UsageLimits {
  getActiveLimit(agent: string): ActiveLimit | undefined
  /**
   * Records that `agent` refused work, in the caller's transaction if there is one. `chatId` gets the alert. Returns
   * `undefined` if there is no usable reset time, in which case the caller must involve the owner.
   */
  recordLimit(report: { agent: string; chatId: string; resetsAt?: number }): ActiveLimit | undefined
}

export const UsageLimits = service<UsageLimits>('usage-limits@1')

/** A report was committed. `limit` is the result of `recordLimit`. */
export const UsageLimitReached = event<{ agent: string; chatId: string; limit?: ActiveLimit }>('usage-limits.reached@1')
/** The owner has ended the limit of `agent` before its `until`. */
export const UsageLimitCleared = event<{ agent: string }>('usage-limits.cleared@1')

export const usageLimitActions = {
  'usage.listActiveLimits': action(
    'Lists the agents that are at their usage limit, and the time until which each gets no prompt.',
    {},
    Type.Object({ limits: Type.Array(Type.Object({ agent: Type.String(), until: Type.Integer() })) }),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof usageLimitActions> {}
}
