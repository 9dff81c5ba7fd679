import type { PluginContext } from '../../../kernel/index.ts'
import { ClockJumped, type Clock } from '../../contracts/index.ts'

const SWEEP_INTERVAL_MS = 3600_000
const DRAFT_TTL_MS = 24 * 3600_000

/** Calls `deleteDraftsCreatedUntil` now and then every `SWEEP_INTERVAL_MS`, until the plugin stops. */
export function startDraftExpiry(
  ctx: PluginContext,
  clock: Clock,
  deleteDraftsCreatedUntil: (timestamp: number) => void,
): void {
  let cancelSweep: (() => void) | undefined

  function scheduleSweep(): void {
    cancelSweep?.()
    cancelSweep = clock.after(SWEEP_INTERVAL_MS, sweepExpiredDrafts)
  }

  function sweepExpiredDrafts(): void {
    scheduleSweep()
    deleteDraftsCreatedUntil(clock.now() - DRAFT_TTL_MS)
  }

  ctx.onStop(() => cancelSweep?.())
  // Postpone the sweep after a clock jump, so that system sleep does not expire a draft attachment immediately.
  ctx.on(ClockJumped, scheduleSweep)
  sweepExpiredDrafts()
}
