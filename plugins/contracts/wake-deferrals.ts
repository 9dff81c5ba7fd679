import { collection, event, findInvalidField, hook } from '../../kernel/index.ts'

/** A reason not to wake a chat yet. It is no failure, and consumes no retry. */
export interface WakeDeferral {
  /** A sentence for the owner. */
  text: string
  /** When the deferral ends, in ms since the epoch. It must be in the future. */
  until?: number
  /** The owner should not just wait, as when there is no `until`. */
  needsOwner?: boolean
  /** The owner may end it with `wake.endDeferral`. */
  canEnd?: boolean
  /** The owner may pause the wake that follows the deferral, with `wake.pause`. */
  canPause?: boolean
  /** The wait does not count against the goal's time budget. */
  suspendsTimeBudget?: boolean
}

export interface PendingWake {
  chatId: string
  agent: string
  /** The wake only continues a goal or releases a `QueueEntry`, such as a queued goal, and the owner did not request it. */
  isUnattended: boolean
}

/** Defers wakes. Derive the result from rows, so that it survives a restart. The latest `until` of all deferrers applies. */
export interface WakeDeferrer {
  name: string
  /** Called at each evaluation of a chat that has a reason to be woken, and again at the commit. It must not write. */
  getDeferral(wake: PendingWake): WakeDeferral | undefined
  /** Implements `wake.endDeferral`, inside its transaction. The wake that follows is not `isUnattended`. */
  endDeferral?(wake: PendingWake): void
}

export const WakeDeferrers = collection<WakeDeferrer>('automation.deferrers@1', 'name', (deferrer) =>
  findInvalidField(deferrer, { name: 'string', getDeferral: 'function' }),
)

/** A deferrer calls this when its result has changed other than by time: for `chatId`, or else for any chat. */
export const DeferralsChanged = hook<{ chatId?: string }>('automation.deferrals-changed@1')

/** A chat's wake has entered the phase `deferred`, or its deferral has changed. Emitted again after a restart. */
export const WakeDeferred = event<{ chatId: string; deferredBy: string; until?: number }>('automation.wake-deferred@1')
