// Implements the `Presence` contract: agent activity that a driver or a hook observes outside tool calls.
import { ToolCalled } from '../../contracts/index.ts'
import { recordAgentWork } from './activity.ts'
import type { ChatDependencies } from './dependencies.ts'

export function markAgentPresent(
  { db, clock, store, feed, presence }: Pick<ChatDependencies, 'db' | 'clock' | 'store' | 'feed' | 'presence'>,
  chatId: string,
): () => void {
  const recordPresence = (): void => {
    store.chats.recordCall(chatId, clock.now(), false)
    feed.markChatChanged(chatId)
  }
  db.transaction(recordPresence)
  const endCall = presence.beginCall(chatId)
  return () => {
    endCall()
    db.transaction(recordPresence)
  }
}

export function recordNativeToolCall(
  dependencies: Pick<ChatDependencies, 'ctx' | 'db' | 'clock' | 'store' | 'feed' | 'presence'>,
  chatId: string,
): void {
  const { ctx, db, clock, store, feed, presence } = dependencies
  store.chats.recordCall(chatId, clock.now(), true)
  db.afterCommit(() => presence.beginCall(chatId)())
  recordAgentWork(dependencies, chatId)
  feed.markChatChanged(chatId)
  ctx.call(ToolCalled, { chatId, isWork: true })
}

export function markAgentExited({ store, feed }: Pick<ChatDependencies, 'store' | 'feed'>, chatId: string): void {
  store.chats.update(chatId, { isAgentInTurn: 0 })
  feed.markChatChanged(chatId)
}
