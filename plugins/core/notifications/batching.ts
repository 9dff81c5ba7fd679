// Collects the alerts of one batch window, and defers those of chats that are in view.
import type { PluginContext } from '../../../kernel/index.ts'
import type { Clock } from '../../contracts/index.ts'
import type { Outbox } from './outbox.ts'

const BATCH_WINDOW_MS = 1500

/** Returns a function that opens a batch window, if none is open. The alerts of `listDueChatIds` are sent at its end. */
export function createBatchScheduler(
  ctx: PluginContext,
  clock: Clock,
  outbox: Outbox,
  listDueChatIds: () => string[],
): () => void {
  let cancelWindow: (() => void) | undefined

  function endBatchWindow(): void {
    cancelWindow = undefined
    if (listDueChatIds().length > 0) outbox.enqueueAlerts(listDueChatIds)
  }

  ctx.onReady(endBatchWindow)
  ctx.onStop(() => cancelWindow?.())
  return () => void (cancelWindow ??= clock.after(BATCH_WINDOW_MS, endBatchWindow))
}
