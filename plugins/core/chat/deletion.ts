// Deletes the chat row immediately and purges its messages in batches, so that writes to other chats are not blocked.
import type { Kernel, PluginStatus } from '../../../kernel/index.ts'
import { ChatDeleted } from '../../contracts/index.ts'
import type { ChatDependencies } from './dependencies.ts'
import type { MissedDeletion } from './store/missed-deletions.ts'

const listPlugins = (kernel: Kernel, ...states: PluginStatus['state'][]): string[] =>
  kernel
    .status()
    .filter(({ state }) => states.includes(state))
    .map(({ name }) => name)

/** Runs inside a transaction. */
export function deleteChat(
  dependencies: Pick<ChatDependencies, 'ctx' | 'db' | 'store' | 'waits'>,
  chatId: string,
  deleteWorkspace?: boolean,
): void {
  const { ctx, db, store, waits } = dependencies
  waits.cancel(chatId)
  ctx.call(ChatDeleted, { chatId, deleteWorkspace })
  store.missedDeletions.add(chatId, deleteWorkspace ?? false, listPlugins(ctx.kernel, 'running'))
  store.chats.remove(chatId)
  store.pendingDeletions.add(chatId)
  db.afterCommit(() => void purgeDeletedChats(dependencies, [chatId]))
}

/** Calls each plugin's `ChatDeleted` listeners for the chats that were deleted while it was not running. */
export function replayMissedDeletions({ ctx, db, store }: Pick<ChatDependencies, 'ctx' | 'db' | 'store'>): void {
  function replayDeletion(deletion: MissedDeletion): void {
    const { plugin, chatId, deleteWorkspace } = deletion
    try {
      db.transaction(() => {
        ctx.callPlugin(plugin, ChatDeleted, { chatId, deleteWorkspace: deleteWorkspace === 1 })
        store.missedDeletions.remove(deletion)
      })
    } catch (err) {
      ctx.log.warn({ err }, `"${plugin}" failed to delete its data for chat ${chatId}; retrying at the next start`)
    }
  }

  try {
    db.transaction(() => {
      store.missedDeletions.addKnownPlugins(listPlugins(ctx.kernel, 'running', 'off', 'failed'))
      const deletions = store.missedDeletions.list(listPlugins(ctx.kernel, 'running'))
      deletions.forEach(replayDeletion)
      if (deletions.length > 0) db.eraseDeleted()
    })
  } catch (err) {
    ctx.log.warn({ err }, 'failed to replay missed chat deletions; retrying at the next start')
  }
}

export async function purgeDeletedChats(
  { ctx, db, store }: Pick<ChatDependencies, 'ctx' | 'db' | 'store'>,
  chatIds = store.pendingDeletions.listChatIds(),
): Promise<void> {
  try {
    for (const chatId of chatIds) {
      await db.runScopeCleanups(chatId, listPlugins(ctx.kernel, 'running'))
      let hasMoreRows = true
      while (hasMoreRows && !ctx.signal.aborted) {
        hasMoreRows = await db.write(() => store.pendingDeletions.purgeBatch(chatId))
      }
    }
  } catch (err) {
    if (!ctx.signal.aborted) ctx.log.warn({ err }, 'failed to purge a deleted chat; retrying at the next start')
  }
}
