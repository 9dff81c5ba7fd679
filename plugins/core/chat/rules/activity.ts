/** `awaiting` (in chat_await) and `asking` (a question is open) are both exposed as `waiting`. */
export type Activity = 'idle' | 'working' | 'awaiting' | 'asking'

export const isWaiting = (activity: Activity): activity is 'awaiting' | 'asking' =>
  activity === 'awaiting' || activity === 'asking'

/** A work call ends `awaiting` but not `asking`: a question stays open until it is answered. */
export const getActivityAfterWork = (activity: Activity): Activity => (activity === 'asking' ? 'asking' : 'working')

export const getActivityAfterEmptyAwait = (activity: Activity): Activity =>
  activity === 'asking' ? 'asking' : 'awaiting'

/** The activity as the owner and other plugins see it. */
export const toPublicActivity = (activity: Activity): 'idle' | 'working' | 'waiting' =>
  isWaiting(activity) ? 'waiting' : activity

export interface ReleaseConditions {
  activity: Activity
  hasOpenQuestion: boolean
  hasUnacknowledged: boolean
  isHeld: boolean
  isSilent: boolean
}

/** An inactive agent cannot complete its request, so a wake does not require the activity `idle`. */
export const canReleaseInWake = (conditions: Omit<ReleaseConditions, 'isSilent'>): boolean =>
  !isWaiting(conditions.activity) && !conditions.hasOpenQuestion && !conditions.hasUnacknowledged && !conditions.isHeld

/** A question must not release the queue: the agent would take the next task for its answer. */
export function canReleaseMessage(conditions: ReleaseConditions): boolean {
  return conditions.activity === 'idle' && !conditions.isSilent && canReleaseInWake(conditions)
}
