// Decides whether to wake a chat now, and builds the status that explains the decision.
import type { WakeIndicator, WakePhase, WakePurpose, WakeStatus } from '../../../contracts/index.ts'
import {
  hasMessages,
  type SchedulerState,
  type DueWake,
  type WakeInputs,
  type FailedStep,
  type NamedDeferral,
} from './state.ts'
import { isAgentAbsent, getWakePurpose, getRetryTime } from './purpose.ts'

export interface WakeDecision {
  status: WakeStatus
  /** Set if a wake should start as soon as the driver is ready. */
  dueWake?: DueWake
}

const createDecision = (phase: WakePhase, text: string, extraFields?: Partial<WakeStatus>): WakeDecision => ({
  status: { phase, text, controls: [], ...extraFields },
})

export const UNPAIRED_DECISION = createDecision(
  'unpaired',
  'Nothing can wake this agent, since the chat is not paired.',
)

export const PURPOSE_LABELS: Record<WakePurpose, string> = {
  pairing: 'to pair it',
  messages: 'with your message',
  goal: 'to continue the goal',
  both: 'with your message and the goal',
  resume: 'to finish your request',
}

/** `state` must be the result of `reconcileState`. Ignores `state.attempt`. */
export function decideWake(state: SchedulerState, inputs: WakeInputs, deferral?: NamedDeferral): WakeDecision {
  const { now, link, title, chat } = inputs
  const { step, cooldown } = state
  if (link.state === 'lapsed')
    return createDecision('unpaired', 'The chat has moved to a conversation that is not paired.')
  if (!inputs.isEnabled) return createDecision('off', 'Waking is disabled in Settings.')
  if (chat.stopped) return createDecision('stopped', 'Nothing is woken until you write or resume.')
  if (inputs.processState === 'running') return createDecision('active', `${title} is running.`)

  const purpose = getWakePurpose(state, inputs)
  if (step.kind === 'sent') {
    const expectedAction = purpose === 'pairing' ? 'to confirm the pairing' : 'to answer'
    const text = step.doubt
      ? 'The prompt may not have arrived. It is not sent twice.'
      : `Waiting for ${title} ${expectedAction}.`
    const controls: WakeStatus['controls'] = step.doubt ? [purpose === 'pairing' ? 'retry' : 'continue', 'dismiss'] : []
    return createDecision('sent', text, {
      error: step.doubt,
      until: step.at + inputs.backlog.inactivityTimeoutMs,
      controls,
    })
  }
  if (step.kind === 'grace') {
    const until = step.at + inputs.retries.graceMs(step.wakeId)
    return createDecision('grace', `Approved its request. Waiting for ${title} to continue.`, { until })
  }
  if (step.kind === 'dismissed') {
    const text = `Dismissed. ${describeRequiredInput(inputs) ?? 'Something new from you wakes it again.'}`
    return createDecision('resting', text, { controls: ['continue'] })
  }
  if (step.kind === 'failed') {
    const retryDecision = decideWhileRetryPending(state, step, inputs)
    if (retryDecision) return retryDecision
  }
  if (deferral) return decideWhileDeferred(deferral)

  // The owner requests a pairing explicitly, so it does not wait for the inactivity timeout.
  if (purpose !== 'pairing' && !isAgentAbsent(inputs))
    return decideWhileActive(purpose, step.kind === 'failed' ? step : undefined, inputs)
  if (!purpose) return decideWhileIdle(inputs)
  const wasDisconnected =
    step.kind === 'clear' && purpose !== 'pairing' && !inputs.processState && chat.lastSeenAt !== undefined
  if (wasDisconnected && now < inputs.reconnectDeadline) {
    return createDecision('active', `Backchannel has just resumed. Waiting for ${title} to reconnect.`, {
      until: inputs.reconnectDeadline,
    })
  }
  if (cooldown) {
    const controls: WakeStatus['controls'] = step.kind === 'failed' ? ['retry', 'pause', 'dismiss'] : ['retry']
    return createDecision('cooldown', cooldown.message, { until: cooldown.until, controls })
  }
  const trigger = step.kind === 'requested' ? 'owner' : step.kind === 'failed' ? 'retry' : 'automatic'
  return { ...decideWhileQueued(purpose, inputs), dueWake: { purpose, trigger } }
}

/** Sets `canResend` if the owner can retry and an unacknowledged message is not already in `resendSeqs`. */
export function addResendOption(
  decision: WakeDecision,
  { resendSeqs = [] }: SchedulerState,
  { backlog }: WakeInputs,
): WakeDecision {
  const { controls } = decision.status
  const canRetry = controls.includes('continue') || controls.includes('retry')
  const canResend = canRetry && backlog.sent.some((seq) => !resendSeqs.includes(seq))
  return canResend ? { ...decision, status: { ...decision.status, canResend } } : decision
}

function decideWhileRetryPending(
  state: SchedulerState,
  step: FailedStep,
  inputs: WakeInputs,
): WakeDecision | undefined {
  const until = getRetryTime(state, step, inputs)
  const purpose = getWakePurpose(state, inputs)
  const retryControl = hasMessages(purpose) || purpose === 'pairing' ? 'retry' : 'continue'
  if (until === undefined) {
    const text = step.isPaused ? 'Retries are paused.' : 'No automatic retry is scheduled.'
    return createDecision('attention', text, {
      error: step.message,
      controls: [retryControl, 'dismiss'],
      ...(step.isPaused && { isPaused: true }),
    })
  }
  if (inputs.now >= until) return undefined
  return createDecision('retrying', 'Trying again', {
    error: step.message,
    until,
    controls: [retryControl, 'pause', 'dismiss'],
  })
}

function decideWhileDeferred({ name, text, until, needsOwner, canEnd, canPause }: NamedDeferral): WakeDecision {
  const controls: WakeStatus['controls'] = canEnd ? ['endDeferral'] : []
  if (canPause) controls.push('pause')
  const fields = { until, deferredBy: name, controls }
  if (needsOwner)
    return createDecision('deferred', until ? 'Resuming' : 'It does not resume by itself.', { ...fields, error: text })
  return createDecision('deferred', until ? `${text} Resuming` : text, fields)
}

function decideWhileActive(
  purpose: WakePurpose | undefined,
  step: FailedStep | undefined,
  { title, chat, backlog }: WakeInputs,
): WakeDecision {
  const hasEndedTurn = chat.status === 'not_listening'
  // Omit `until` while the agent is online and in a turn: every tool call would change it and publish an update.
  const isInactive = hasEndedTurn || chat.presence !== 'online'
  const until = purpose && isInactive ? chat.lastSeenAt! + backlog.inactivityTimeoutMs : undefined
  const agentState = hasEndedTurn ? 'is not listening' : 'may still be working'
  const text = until ? `${title} ${agentState}. If it stays inactive, it is woken` : `${title} is active.`
  return createDecision('active', text, { until, error: step?.message, controls: step ? ['dismiss'] : [] })
}

/** Describes the input that wakes the agent in states where a queued message does not. */
function describeRequiredInput({ title, chat, goal }: WakeInputs): string | undefined {
  if (chat.activity === 'waiting') return `Your answer wakes ${title}.`
  if (goal.status === 'blocked') return `The goal is blocked. Your reply wakes ${title}.`
  return goal.status === 'paused' ? `While the goal is paused, only Steer wakes ${title}.` : undefined
}

function decideWhileIdle(inputs: WakeInputs): WakeDecision {
  const { title, chat, backlog, processState } = inputs
  if (backlog.sent.length > 0) {
    const error = `${title} became inactive without acknowledging your message.`
    return createDecision('attention', 'It is not sent twice.', { error, controls: ['continue', 'dismiss'] })
  }
  const requiredInput = describeRequiredInput(inputs)
  if (requiredInput) return createDecision('resting', requiredInput)
  if (chat.queued > 0) return createDecision('resting', `The queue is held. Steer wakes ${title}.`)
  return createDecision('resting', `A message or a goal ${processState ? 'starts' : 'wakes'} ${title}.`)
}

function decideWhileQueued(purpose: WakePurpose, { title, driver }: WakeInputs): WakeDecision {
  if (driver.state === 'ready') return createDecision('queued', `About to wake ${title} ${PURPOSE_LABELS[purpose]}.`)
  return createDecision(driver.state === 'busy' ? 'queued' : 'unavailable', driver.message, { setting: driver.setting })
}

const MARK_BY_PHASE: Record<WakePhase, WakeIndicator | undefined> = {
  unpaired: undefined,
  off: undefined,
  stopped: 'ready',
  active: 'ready',
  resting: 'ready',
  queued: 'waking',
  preparing: 'waking',
  sending: 'waking',
  sent: 'waking',
  grace: 'waking',
  cooldown: 'waking',
  deferred: 'deferred',
  retrying: 'retrying',
  unavailable: 'attention',
  attention: 'attention',
}

export function getWakeIndicator(
  { phase, error }: WakeStatus,
  processState?: WakeInputs['processState'],
): WakeIndicator | undefined {
  if (phase === 'deferred' && error) return 'attention'
  return MARK_BY_PHASE[phase] === 'ready' && processState === 'ended' ? 'asleep' : MARK_BY_PHASE[phase]
}
