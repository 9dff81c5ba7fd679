// Queries the `WakeDeferrers` collection.
import type { PluginContext } from '../../../kernel/index.ts'
import { WakeDeferrers, type PendingWake } from '../../contracts/index.ts'
import type { NamedDeferral, SchedulerState, WakeInputs } from './rules/state.ts'
import { getWakePurpose } from './rules/purpose.ts'

/** Returns undefined if there is no reason to wake the chat. */
export function getPendingWake(chatId: string, state: SchedulerState, inputs: WakeInputs): PendingWake | undefined {
  const purpose = inputs.processState === 'running' ? undefined : getWakePurpose(state, inputs)
  const releasesEntry = purpose === 'messages' && inputs.backlog.hasQueuedEntry
  const isUnattended = (purpose === 'goal' || releasesEntry) && state.step.kind !== 'requested'
  return purpose && { chatId, agent: inputs.link.agent, isUnattended }
}

/** Returns the deferral that ends last. One whose `until` has passed is ignored, because its timer would spin. */
export function findDeferral(ctx: PluginContext, wake: PendingWake, now: number): NamedDeferral | undefined {
  let latestDeferral: NamedDeferral | undefined
  let latestTime = now
  for (const deferrer of ctx.all(WakeDeferrers)) {
    const deferral = deferrer.getDeferral(wake)
    if (!deferral || !((deferral.until ?? Infinity) > latestTime)) continue
    latestDeferral = { ...deferral, name: deferrer.name }
    latestTime = deferral.until ?? Infinity
  }
  return latestDeferral
}

/** Runs inside a transaction. */
export function endDeferrals(ctx: PluginContext, wake: PendingWake): void {
  for (const deferrer of ctx.all(WakeDeferrers)) if (deferrer.getDeferral(wake)) deferrer.endDeferral?.(wake)
}
