// Saves the cache in batches, and prunes expired items.
import type { PluginContext } from '../../../kernel/index.ts'
import type { Clock, Db } from '../../contracts/index.ts'
import { createSaveScheduler } from '../../lib/save-scheduler.ts'
import type { ItemCache } from './cache.ts'
import type { TimelineStore } from './store.ts'

const SAVE_DELAY_MS = 250
const RETENTION_MS = 30 * 86_400_000
const FIRST_PRUNE_DELAY_MS = 60_000
const PRUNE_INTERVAL_MS = 3_600_000
const PRUNE_BATCH_SIZE = 200

/** Returns a function that schedules a save of `cache`. */
export function createCacheSaver(ctx: PluginContext, db: Db, clock: Clock, cache: ItemCache): () => void {
  return createSaveScheduler(ctx, clock, SAVE_DELAY_MS, () => {
    try {
      db.transaction(() => db.afterCommit(cache.writeChanges()))
    } catch (error) {
      cache.discardOverflow()
      throw error
    }
  })
}

export function startPruning(ctx: PluginContext, db: Db, clock: Clock, store: TimelineStore): void {
  let cancelTimer = clock.after(FIRST_PRUNE_DELAY_MS, () => void pruneItems())

  async function pruneItems(): Promise<void> {
    cancelTimer = clock.after(PRUNE_INTERVAL_MS, () => void pruneItems())
    try {
      let removedCount = PRUNE_BATCH_SIZE
      while (removedCount === PRUNE_BATCH_SIZE && !ctx.signal.aborted)
        removedCount = await db.write(() => store.removeExpiredItems(clock.now() - RETENTION_MS, PRUNE_BATCH_SIZE))
    } catch (err) {
      ctx.log.warn({ err }, `failed to prune timeline items; retrying in ${PRUNE_INTERVAL_MS} ms`)
    }
  }

  ctx.onStop(() => cancelTimer())
}
