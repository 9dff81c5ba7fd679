import type { PluginContext } from '../../kernel/index.ts'
import type { Clock } from '../contracts/index.ts'

const RETRY_DELAY_MS = 5000

/**
 * Returns a function that schedules one call of `save` after `delayMs`, unless one is scheduled. A `save` that throws
 * is retried. A scheduled one also runs when the plugin stops.
 */
export function createSaveScheduler(ctx: PluginContext, clock: Clock, delayMs: number, save: () => void): () => void {
  let cancelTimer: (() => void) | undefined
  let isDirty = false
  let hasFailed = false

  function scheduleSave(): void {
    isDirty = true
    if (!ctx.signal.aborted) cancelTimer ??= clock.after(hasFailed ? RETRY_DELAY_MS : delayMs, attemptSave)
  }

  function attemptSave(): void {
    cancelTimer = undefined
    isDirty = false
    try {
      save()
      hasFailed = false
    } catch (err) {
      if (!hasFailed) ctx.log.warn({ err }, `failed to save ${ctx.name} changes; retrying every ${RETRY_DELAY_MS} ms`)
      hasFailed = true
      scheduleSave()
    }
  }

  ctx.onStop(() => {
    cancelTimer?.()
    if (isDirty) attemptSave()
  })
  return scheduleSave
}
