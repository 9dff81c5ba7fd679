// Transitions of `SchedulerState`, as pure functions.
import type { ExitReason, FailureReason, WakeOutcome, WakePurpose } from '../../../contracts/index.ts'
import {
  CLEAR_STEP,
  createInitialState,
  hasMessages,
  type SchedulerState,
  type WakeInputs,
  type FailedStep,
  type WakeContext,
} from './state.ts'
import { hasNewInput, isUrgent, getWakePurpose } from './purpose.ts'

/** Exceeds the combined maximum length of the retry schedules. */
const MAX_STORED_FAILURES = 100
const MAX_IDLE_APPROVALS = 3
const MIN_COOLDOWN_MS = 1000

export const createWakeContext = (
  wakeId: string,
  purpose: WakePurpose,
  { now, backlog, chat, goal }: WakeInputs,
): WakeContext => ({
  wakeId,
  at: now,
  purpose,
  asked: { ownerSeq: backlog.lastOwnerSeq, queued: chat.queued, goalRevision: goal.revision },
  isAnswered: false,
})

const isPaused = ({ step }: SchedulerState): boolean => step.kind === 'failed' && step.isPaused

function applyFailure(
  state: SchedulerState,
  wakeContext: WakeContext & Pick<FailedStep, 'suspendsTimeBudget'>,
  reason: FailureReason,
  message: string,
  retryAfterMs?: number,
): SchedulerState {
  const step: FailedStep = { ...wakeContext, kind: 'failed', reason, message, retryAfterMs, isPaused: isPaused(state) }
  if (reason === 'deferred') return { ...state, step }
  return { ...state, step, failures: [...state.failures, reason].slice(-MAX_STORED_FAILURES) }
}

const clearStep = (state: SchedulerState): SchedulerState => ({ ...state, step: CLEAR_STEP, failures: [] })

/** Marks the last turn as interrupted if there is no other wake purpose, so that the agent is asked to resume. */
const ensureWakePurpose = (state: SchedulerState, inputs: WakeInputs): SchedulerState =>
  getWakePurpose(state, inputs) ? state : { ...state, lastTurn: 'cutShort' }

/** Agent activity resolves a wake without messages. A wake with messages also requires their acknowledgement. */
function isResolved(
  { isAnswered, purpose, asked: baseline }: WakeContext,
  { link, backlog, chat }: WakeInputs,
): boolean {
  if (purpose === 'pairing') return link.state === 'verified'
  if (!isAnswered || !hasMessages(purpose)) return isAnswered
  const isStillQueued = baseline.queued > 0 && chat.queued > 0 && backlog.lastOwnerSeq === baseline.ownerSeq
  return !isStillQueued && [...backlog.unsent, ...backlog.sent].every((seq) => seq > baseline.ownerSeq)
}

/** Applies elapsed time and the chat's current state to `storedState`. */
export function reconcileState(storedState: SchedulerState | undefined, inputs: WakeInputs): SchedulerState {
  const { now, link, backlog, retries } = inputs
  const state =
    storedState?.linkId === link.id ? storedState : { ...createInitialState(link.id), attempt: storedState?.attempt }
  const { step, cooldown } = state
  const isCooldownOver = cooldown && (now >= cooldown.until || (cooldown.isPatient && isUrgent(state, inputs)))
  if (isCooldownOver) return reconcileState({ ...state, cooldown: undefined }, inputs)
  if (step.kind === 'clear') return state
  if (step.kind !== 'requested' && isResolved(step, inputs)) return clearStep(state)

  if (step.kind === 'grace') {
    if (now < step.at + retries.graceMs(step.wakeId)) return state
    if (state.idleApprovals < MAX_IDLE_APPROVALS) return { ...state, step: CLEAR_STEP }
    return reconcileState(
      applyFailure(
        state,
        step,
        'needs_owner',
        'The agent repeatedly requested approval and stayed inactive after each one.',
      ),
      inputs,
    )
  }
  if (step.kind === 'sent') {
    const at = step.at + backlog.inactivityTimeoutMs
    const pairingError = step.purpose === 'pairing' ? link.problem : undefined
    if (pairingError) return applyFailure(state, step, 'needs_owner', pairingError)
    if (now < at || inputs.processState === 'running') return state
    const message = step.doubt ?? `${inputs.title} was prompted and has not answered.`
    return reconcileState(applyFailure(state, { ...step, at }, 'unanswered', message), inputs)
  }
  if (step.kind === 'dismissed') {
    const queuedCount = inputs.chat.queued
    // New input may be queued behind an unacknowledged message, so the agent is prompted about that message first.
    if (hasNewInput(step, inputs) || (queuedCount > step.asked.queued && inputs.goal.status === 'active'))
      return clearStep(backlog.sent.length > 0 ? ensureWakePurpose(state, inputs) : state)
    // Lower the baseline, so that a message queued after another was removed counts as new input.
    if (queuedCount < step.asked.queued)
      return reconcileState({ ...state, step: { ...step, asked: { ...step.asked, queued: queuedCount } } }, inputs)
  }
  const isObsolete = !state.attempt && !isPaused(state) && !getWakePurpose(state, inputs) && backlog.sent.length === 0
  return isObsolete ? clearStep(state) : state
}

/** Applies a tool call or a clean exit. A driver's acceptance of a prompt does not count as activity. */
export function applyActivity(state: SchedulerState): SchedulerState {
  const { step } = state
  const nextState = {
    ...state,
    awaited: undefined,
    openRevision: undefined,
    lastTurn: undefined,
    idleApprovals: 0,
  }
  if (step.kind === 'clear' || step.kind === 'requested') return nextState
  const isComplete = step.kind === 'grace' || (step.kind === 'sent' && !step.doubt && step.purpose !== 'pairing')
  return isComplete ? clearStep(nextState) : { ...nextState, step: { ...step, isAnswered: true } }
}

/** `wakeContext.isAnswered` is true if the agent responded before the driver reported `outcome`. */
export function applyOutcome(
  state: SchedulerState,
  wakeContext: WakeContext,
  outcome: WakeOutcome,
  isPatient?: boolean,
): SchedulerState {
  // A delivered prompt resets the delivery failures. Only agent activity resets the `unanswered` failures.
  const deliveredState = { ...state, failures: state.failures.filter((reason) => reason === 'unanswered') }
  if (outcome.kind === 'approved' && wakeContext.isAnswered && wakeContext.purpose !== 'pairing')
    return clearStep(state)
  if (outcome.kind === 'approved')
    return { ...deliveredState, step: { ...wakeContext, kind: 'grace' }, idleApprovals: state.idleApprovals + 1 }
  // Retries were paused during this attempt, and only a successful attempt unpauses them.
  if (outcome.kind === 'uncertain' && isPaused(state))
    return applyFailure(deliveredState, wakeContext, 'unanswered', outcome.message)
  if (outcome.kind === 'uncertain')
    return { ...deliveredState, step: { ...wakeContext, kind: 'sent', doubt: outcome.message } }
  if (outcome.kind === 'accepted') {
    const isComplete = wakeContext.isAnswered && wakeContext.purpose !== 'pairing'
    return isComplete ? clearStep(state) : { ...deliveredState, step: { ...wakeContext, kind: 'sent' } }
  }
  const { reason, message, retryAfterMs } = outcome
  if (state.step.kind === 'dismissed') return state
  if (reason === 'cooldown') {
    return {
      ...state,
      cooldown: { until: wakeContext.at + Math.max(retryAfterMs ?? 0, MIN_COOLDOWN_MS), message, isPatient },
    }
  }
  return applyFailure(
    state,
    wakeContext,
    reason === 'conversation_full' ? 'needs_owner' : reason,
    message,
    retryAfterMs,
  )
}

/** Does not apply with a goal: an active goal already triggers a wake, and a paused goal must not. */
const markInterrupted = (state: SchedulerState, { goal }: WakeInputs): SchedulerState => ({
  ...state,
  lastTurn: goal.status === 'active' || goal.status === 'paused' ? undefined : 'cutShort',
})

/** Applies an approval granted outside a wake. The agent is prompted if it is inactive for the grace period. */
export const applyApproval = (state: SchedulerState, wakeContext: WakeContext, inputs: WakeInputs): SchedulerState =>
  applyOutcome(
    wakeContext.isAnswered || state.lastTurn === 'stopped' ? state : markInterrupted(state, inputs),
    wakeContext,
    {
      kind: 'approved',
    },
  )

/** Applies an agent exit caused by a failure or by external termination. */
export function applyAgentExit(
  state: SchedulerState,
  wakeId: string,
  exitReason: ExitReason,
  inputs: WakeInputs,
): SchedulerState {
  const nextState = exitReason.kind === 'stopped' ? applyStop(state) : markInterrupted(state, inputs)
  if (exitReason.kind === 'failed') {
    const { reason, message } = exitReason
    const openRevision = reason && inputs.goal.status === 'active' ? inputs.goal.revision : state.openRevision
    const wakeContext = { ...createWakeContext(wakeId, 'resume', inputs), ...(reason && { suspendsTimeBudget: true }) }
    return applyFailure({ ...nextState, openRevision }, wakeContext, reason ?? 'unanswered', message)
  }
  return nextState.step.kind === 'sent' ? { ...nextState, step: CLEAR_STEP } : nextState
}

/** A turn that the owner stopped is never resumed automatically. */
export const applyStop = (state: SchedulerState): SchedulerState => ({ ...state, lastTurn: 'stopped' })

export function applyRetry(state: SchedulerState, inputs: WakeInputs, shouldResend = false): SchedulerState {
  const resendSeqs = shouldResend ? inputs.backlog.sent : state.resendSeqs
  return { ...ensureWakePurpose(state, inputs), step: { kind: 'requested' }, cooldown: undefined, resendSeqs }
}

export const applyPause = (state: SchedulerState): SchedulerState =>
  state.step.kind === 'failed' ? { ...state, step: { ...state.step, isPaused: true } } : state

/** Pauses a deferred wake, which need not have failed in this chat. */
export function applyDeferralPause(state: SchedulerState, inputs: WakeInputs, message: string): SchedulerState {
  if (state.step.kind === 'failed') return applyPause(state)
  const wakeContext = createWakeContext('', getWakePurpose(state, inputs) ?? 'messages', inputs)
  return applyPause(applyFailure(state, { ...wakeContext, suspendsTimeBudget: true }, 'deferred', message))
}

export function applyDismissal(state: SchedulerState, inputs: WakeInputs): SchedulerState {
  const wakeContext = createWakeContext('', getWakePurpose(state, inputs) ?? 'messages', inputs)
  return { ...state, step: { ...wakeContext, kind: 'dismissed' }, failures: [], cooldown: undefined }
}
