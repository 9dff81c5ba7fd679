import type { WakeStatus } from '../../../contracts/index.ts'
import type { SchedulerState, WakeInputs } from './state.ts'
import { getWakeIndicator } from './decision.ts'
import { getWakePurpose } from './purpose.ts'

/** Suppresses an alert while a wake is pending, and an `offline` alert whose cause has already been reported. */
export function shouldSuppressAlert(
  event: 'errors' | 'offline',
  state: SchedulerState,
  inputs: WakeInputs,
  status: WakeStatus,
): boolean {
  const indicator = getWakeIndicator(status, inputs.processState)
  if (state.attempt || indicator === 'waking' || indicator === 'retrying') return true
  if (event === 'errors' || indicator === undefined) return false
  const isAboutToWake = status.phase === 'active' && !!getWakePurpose(state, inputs)
  if (status.phase === 'deferred') return true
  return isAboutToWake || indicator === 'asleep' || state.step.kind === 'failed' || state.step.kind === 'dismissed'
}
