import type { WakeStatus } from '../../../contracts/index.ts'
import type { SchedulerState, WakeInputs } from './state.ts'
import { mayBeWorking } from './purpose.ts'

/** Returns the time from which to poll for a pending approval, if one may block the agent and no wake is due. */
export function getApprovalPollStartTime(
  state: SchedulerState,
  inputs: WakeInputs,
  { phase }: WakeStatus,
): number | undefined {
  const { step } = state
  if (state.attempt || inputs.link.state !== 'verified' || !mayBeWorking(state, inputs)) return undefined
  // Poll at half the inactivity timeout, so that an approval request before the first tool call is not recorded as an
  // unanswered prompt.
  if (phase === 'sent' && step.kind === 'sent')
    return step.doubt ? undefined : step.at + inputs.backlog.inactivityTimeoutMs / 2
  const isUnattended =
    step.kind === 'clear' || (step.kind === 'failed' && step.reason === 'unanswered' && !step.isPaused)
  return isUnattended && (phase === 'resting' || phase === 'attention') ? inputs.now : undefined
}
