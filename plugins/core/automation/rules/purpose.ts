// Determines the purpose and urgency of a wake, and the retry time after a failure.
import type { WakePurpose } from '../../../contracts/index.ts'
import {
  hasGoal,
  hasMessages,
  type SchedulerState,
  type WakeInputs,
  type FailedStep,
  type WakeContext,
} from './state.ts'

export function getWakePurpose(
  { lastTurn }: SchedulerState,
  { link, chat, backlog, goal }: WakeInputs,
): WakePurpose | undefined {
  if (link.state !== 'verified') return 'pairing'
  const isGoalDue = goal.status === 'active' && chat.activity !== 'waiting'
  if (backlog.unsent.length > 0) return isGoalDue ? 'both' : 'messages'
  if (isGoalDue) return 'goal'
  // An interrupted request takes priority over the queue.
  if (lastTurn === 'cutShort' && chat.activity === 'working') return 'resume'
  return backlog.hasQueued ? 'messages' : undefined
}

/** Falls back to the inactivity timeout if the driver does not report a process state. */
export const isAgentAbsent = ({ processState, chat }: WakeInputs): boolean =>
  !chat.listening && (processState ? processState === 'ended' : chat.silent || chat.lastSeenAt === undefined)

/** A model can reason for a long time between tool calls. After this much inactivity it is considered hung. */
const MAX_REASONING_MS = 3600_000
/** System sleep or a restart resets the `MAX_REASONING_MS` timer, unless the agent has been inactive this long. */
const MAX_INACTIVITY_MS = 24 * 3600_000

export function mayBeWorking(
  { step, lastTurn }: SchedulerState,
  { now, chat, reconnectDeadline }: WakeInputs,
): boolean {
  const wasPrompted = step.kind === 'sent' || (step.kind === 'failed' && step.reason === 'unanswered')
  const inactiveSince = Math.max(chat.lastSeenAt ?? 0, wasPrompted ? step.at : 0)
  const isRecent =
    now - Math.max(inactiveSince, reconnectDeadline) < MAX_REASONING_MS && now - inactiveSince < MAX_INACTIVITY_MS
  return chat.activity === 'working' && lastTurn !== 'stopped' && isRecent
}

/** A queued message or a resume does not justify interrupting the current turn, unless the owner stopped it. */
export function isUrgent(state: SchedulerState, inputs: WakeInputs): boolean {
  if (state.step.kind === 'requested' || state.lastTurn === 'stopped') return true
  const purpose = getWakePurpose(state, inputs)
  return purpose !== 'resume' && (purpose !== 'messages' || inputs.backlog.unsent.length > 0)
}

export const isDeferrable = (state: SchedulerState, inputs: WakeInputs): boolean =>
  !isUrgent(state, inputs) && mayBeWorking(state, inputs)

/** Messages queued behind an unfinished goal do not count, because a wake cannot deliver them. */
export const hasNewInput = ({ asked: baseline }: WakeContext, { backlog, chat, goal }: WakeInputs): boolean =>
  backlog.lastOwnerSeq > baseline.ownerSeq ||
  (chat.queued > baseline.queued && (goal.status === 'none' || goal.status === 'completed')) ||
  (goal.status === 'active' && goal.revision > baseline.goalRevision)

/** Returns the time of the next automatic retry, or undefined if there is none. */
export function getRetryTime(state: SchedulerState, step: FailedStep, inputs: WakeInputs): number | undefined {
  const purpose = getWakePurpose(state, inputs)
  if (step.isPaused || !purpose || purpose === 'pairing') return undefined
  const isUnanswered = step.reason === 'unanswered'
  if (isUnanswered && (hasMessages(purpose) || hasNewInput(step, inputs))) return step.at
  // Only a goal prompt is repeated. A message that may have been delivered is never resent automatically.
  const failures = step.reason === 'deferred' ? [step.reason] : state.failures
  const delayMs = isUnanswered && !hasGoal(purpose) ? undefined : inputs.retries.delayMs(failures, step.wakeId)
  if (delayMs === undefined && !hasNewInput(step, inputs)) return undefined
  return step.at + Math.max(delayMs ?? 0, step.retryAfterMs ?? 0)
}
