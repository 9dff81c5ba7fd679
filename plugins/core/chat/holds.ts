import { BackchannelError, isBackchannelError } from '../../../kernel/index.ts'
import { ChatStopped, ManagedHolds, StopRequested, type Hold } from '../../contracts/index.ts'
import { recordOwnerWork } from './activity.ts'
import type { ChatDependencies, ReleaseDependencies } from './dependencies.ts'
import { decodeQuestions, encodeQuestions } from './questions.ts'
import { releaseIfDue } from './queue.ts'
import { getActivityAfterWork } from './rules/activity.ts'
import { replaceQuestion } from './rules/questions.ts'
import { isStopHold, STOP_HOLD } from './rules/holds.ts'

export function addHold({ store, feed }: Pick<ChatDependencies, 'store' | 'feed'>, chatId: string, hold: Hold): void {
  store.chats.addHold(store.chats.get(chatId).id, hold)
  if (hold.needsOwner) store.chats.update(chatId, { isNeedDismissed: 0 })
  feed.markChatChanged(chatId)
}

export function removeHold(dependencies: ReleaseDependencies, chatId: string, name: string): void {
  const { store, feed } = dependencies
  if (!store.chats.removeHold(store.chats.get(chatId).id, name)) return
  feed.markChatChanged(chatId)
  releaseIfDue(dependencies, chatId)
}

export function removeOrphanedHold(dependencies: ReleaseDependencies, chatId: string, name: string): void {
  if (dependencies.ctx.all(ManagedHolds).includes(name)) {
    const message = `The hold "${name}" is managed by a running plugin. Remove it with that plugin's own controls.`
    throw new BackchannelError('conflict', 'hold_managed', message)
  }
  removeHold(dependencies, chatId, name)
}

export const isStopped = ({ store }: Pick<ChatDependencies, 'store'>, chatId: string): boolean =>
  store.chats.listHolds(chatId).some(isStopHold)

export function stopChat(
  dependencies: Pick<ChatDependencies, 'ctx' | 'store' | 'feed' | 'waits'>,
  chatId: string,
  reason?: string,
): void {
  addHold(dependencies, chatId, { ...STOP_HOLD, reason })
  dependencies.store.chats.update(chatId, { stopCount: dependencies.store.chats.get(chatId).stopCount + 1 })
  dependencies.waits.notify(chatId)
  dependencies.ctx.call(ChatStopped, { chatId, reason })
}

/** Handles the owner's Stop. If the database is unwritable, the Stop still takes effect and is saved later. */
export async function requestStop(
  dependencies: Pick<ChatDependencies, 'ctx' | 'db' | 'store' | 'feed' | 'waits'>,
  chatId: string,
  id?: string,
): Promise<void> {
  const { ctx, db, store } = dependencies
  store.chats.get(chatId)
  const writeId = id === undefined ? undefined : { scope: chatId, action: 'stop', id, input: null }
  if (writeId && db.hasRun(writeId)) return

  function saveStop(): void {
    if (writeId) db.once(writeId, () => stopChat(dependencies, chatId))
    else stopChat(dependencies, chatId)
  }

  try {
    ctx.call(StopRequested, { chatId })
  } catch (err) {
    ctx.log.error({ err, chatId }, 'a StopRequested listener failed')
  }
  try {
    await db.write(saveStop)
  } catch (error) {
    if (!isBackchannelError(error) || error.kind !== 'unavailable') throw error
    try {
      store.pendingStops.add(chatId)
    } catch {
      const message = `The chat is stopped, but only until Backchannel restarts. ${error.message}`
      throw new BackchannelError('unavailable', 'storage_unavailable', message)
    } finally {
      dependencies.feed.markChatChanged(chatId)
      savePendingStop(dependencies, chatId, saveStop)
    }
  }
}

/** Moves a pending Stop into the database once that is writable, unless the owner has cleared it by then. */
export function savePendingStop(
  dependencies: Pick<ChatDependencies, 'ctx' | 'db' | 'store' | 'feed' | 'waits'>,
  chatId: string,
  saveStop = (): void => stopChat(dependencies, chatId),
): void {
  const { ctx, db, store } = dependencies
  db.writeWithRetry(() => {
    if (!store.pendingStops.has(chatId)) return
    if (store.chats.has(chatId)) saveStop()
    db.afterCommit(() => store.pendingStops.remove(chatId))
  }).catch((err: unknown) => ctx.log.warn({ err, chatId }, 'failed to save a pending Stop; retrying at the next start'))
}

export const resumeChat = (dependencies: ReleaseDependencies, chatId: string): void =>
  removeHold(dependencies, chatId, STOP_HOLD.name)

export function assignWork(dependencies: ReleaseDependencies, chatId: string, { isAnswer = false } = {}): void {
  const chat = dependencies.store.chats.get(chatId)
  const questionColumns = isAnswer ? encodeQuestions(replaceQuestion(decodeQuestions(chat), null)) : undefined
  dependencies.store.chats.update(chatId, { emptyWaitsSince: null, ...questionColumns })
  dependencies.feed.markChatChanged(chatId)
  // Set the activity first: clearing the Stop on an idle chat would release a queued message.
  recordOwnerWork(dependencies, chat, isAnswer ? 'working' : getActivityAfterWork(chat.activity))
  resumeChat(dependencies, chatId)
}
