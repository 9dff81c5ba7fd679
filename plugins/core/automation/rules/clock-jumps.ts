import type { SchedulerState } from './state.ts'

/**
 * Adjusts the timestamps of `state` for a clock jump of `jumpMs`. System sleep counts towards retry delays and
 * cooldowns, but not towards the response timeout or grace period: the agent could not reach the service.
 */
export function applyClockJump(state: SchedulerState, jumpMs: number, now: number): SchedulerState {
  const { step, cooldown } = state
  const backwardJumpMs = Math.min(jumpMs, 0)
  const nextState = cooldown ? { ...state, cooldown: { ...cooldown, until: cooldown.until + backwardJumpMs } } : state
  if (!('at' in step)) return nextState
  const at = step.at + (step.kind === 'sent' || step.kind === 'grace' ? jumpMs : backwardJumpMs)
  return { ...nextState, step: { ...step, at: Math.min(at, now) } }
}
