import { setTimeout as sleep } from 'node:timers/promises'
import type { PluginContext } from '../../../kernel/index.ts'
import { ChatDeleted, type Chat, type Db } from '../../contracts/index.ts'
import type { IndexMaintenance } from './maintenance.ts'

/** A request spans several event loop iterations; the delay keeps a purge step from running in each of them. */
const STEP_DELAY_MS = 4

/** Removes deleted chats from the index incrementally. Returns the live set of chat ids that are not yet removed. */
export function startPurge(
  ctx: PluginContext,
  { db, chat, maintenance }: { db: Db; chat: Chat; maintenance: IndexMaintenance },
): ReadonlySet<string> {
  const existingChatIds = new Set(chat.listIds())
  const deletedChatIds = new Set([...maintenance.iterateChatIds()].filter((chatId) => !existingChatIds.has(chatId)))
  let isPurging = false

  /** Calls `runStep` until it returns false, each time in a separate transaction. */
  async function repeatStep(runStep: () => boolean): Promise<void> {
    while (!ctx.signal.aborted && (await db.write(runStep))) await sleep(STEP_DELAY_MS)
    ctx.signal.throwIfAborted()
  }

  async function compactIndex(): Promise<void> {
    await repeatStep(() => {
      // A merge that began before the removal has copied the removed words, so it must end first.
      if (maintenance.runMergeStep()) return true
      maintenance.startCompaction()
      return false
    })
    await repeatStep(() => {
      if (maintenance.runMergeStep()) return true
      if (deletedChatIds.size === 0) maintenance.finishCompaction()
      return false
    })
  }

  async function purgeDeletedChats(): Promise<void> {
    if (isPurging) return
    isPurging = true
    try {
      while (deletedChatIds.size > 0 || maintenance.isCompactionDue()) {
        for (const chatId of deletedChatIds) {
          // Merging comes first, since a merge of mostly removed entries reads far more than the pages that it writes.
          await repeatStep(() => maintenance.runMergeStep() || maintenance.removeEntryBatch(chatId))
          deletedChatIds.delete(chatId)
        }
        if (maintenance.isCompactionDue()) await compactIndex()
      }
    } catch (err) {
      if (!ctx.signal.aborted) ctx.log.warn({ err }, 'failed to purge deleted chats from the search index')
    } finally {
      isPurging = false
    }
  }

  ctx.onReady(() => void purgeDeletedChats())
  ctx.on(ChatDeleted, ({ chatId }) => {
    if (maintenance.hasEntries(chatId)) maintenance.requestCompaction()
    db.afterCommit(() => {
      deletedChatIds.add(chatId)
      void purgeDeletedChats()
    })
  })
  return deletedChatIds
}
