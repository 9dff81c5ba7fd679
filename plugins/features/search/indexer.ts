import type { PluginContext } from '../../../kernel/index.ts'
import { ChatDeleted, MessageAdded, MessageImported, type Chat, type Clock, type Db } from '../../contracts/index.ts'
import type { SearchStore } from './store.ts'
import type { IndexMaintenance } from './maintenance.ts'

/** Indexing is debounced so that it does not slow a burst of messages. A query triggers indexing itself. */
const DEBOUNCE_MS = 1000
const MAX_DELAY_MS = 15_000
/** Bounds one indexing step, because a step blocks the event loop. */
const MAX_STEP_CHARACTERS = 8000
const MESSAGE_OVERHEAD_CHARACTERS = 150

export interface Indexer {
  /** Runs at most `maxSteps` indexing steps. Resolves with whether unindexed messages remain. */
  indexPending(maxSteps: number): Promise<boolean>
}

/** Indexes messages asynchronously, so that no send waits for it. Progress is stored in `search_entries`. */
export function createIndexer(
  ctx: PluginContext,
  {
    db,
    clock,
    chat,
    store,
    maintenance,
  }: { db: Db; clock: Clock; chat: Chat; store: SearchStore; maintenance: IndexMaintenance },
): Indexer {
  const pendingChatIds = new Set<string>()
  let isIdle = true
  let cancelTimer: (() => void) | undefined
  ctx.onStop(() => cancelTimer?.())

  function runIndexingStep(): void {
    maintenance.runMergeStep()
    let remainingCharacters = MAX_STEP_CHARACTERS
    for (const chatId of pendingChatIds) {
      // Messages are loaded one at a time, because each may be a megabyte.
      while (true) {
        const message = chat.findMessage(chatId, store.getNextSeq(chatId))
        if (!message) break
        remainingCharacters -= store.indexMessage(chatId, message) + MESSAGE_OVERHEAD_CHARACTERS
        if (remainingCharacters < 0) return
      }
      pendingChatIds.delete(chatId)
    }
  }

  async function indexPending(maxSteps: number): Promise<boolean> {
    for (let stepCount = 0; stepCount < maxSteps && pendingChatIds.size > 0 && !ctx.signal.aborted; stepCount++)
      await db.write(runIndexingStep)
    return pendingChatIds.size > 0
  }

  async function indexAllPending(): Promise<void> {
    await indexPending(Infinity).catch((err: unknown) => ctx.log.warn({ err }, 'search indexing failed'))
    cancelTimer = undefined
  }

  function startDebounceTimer(remainingMs: number): () => void {
    isIdle = true
    return clock.after(DEBOUNCE_MS, () => {
      if (isIdle || remainingMs <= DEBOUNCE_MS) void indexAllPending()
      else cancelTimer = startDebounceTimer(remainingMs - DEBOUNCE_MS)
    })
  }

  function scheduleIndexing(chatId: string): void {
    pendingChatIds.add(chatId)
    isIdle = false
    cancelTimer ??= startDebounceTimer(MAX_DELAY_MS)
  }

  for (const event of [MessageAdded, MessageImported])
    ctx.on(event, ({ chatId }) => db.afterCommit(() => scheduleIndexing(chatId)))
  // A deleted chat's messages are removed in steps, and must not be indexed meanwhile.
  ctx.on(ChatDeleted, ({ chatId }) => db.afterCommit(() => pendingChatIds.delete(chatId)))
  ctx.onReady(() => chat.listIds().forEach(scheduleIndexing))
  return { indexPending }
}
