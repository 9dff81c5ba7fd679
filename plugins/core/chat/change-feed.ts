import type { PluginContext } from '../../../kernel/index.ts'
import type { ChatChange, Db, Message, Receipt } from '../../contracts/index.ts'

export interface PendingChanges extends Pick<ChatChange, 'messages' | 'receipts'> {
  /** False if the chat is published only because of `markDetailsChanged`. */
  stateChanged: boolean
  queueChanged: boolean
  detailsChanged: boolean
}

export interface ChangeFeed {
  /** Something in the chat's summary may have changed. */
  markChatChanged(chatId: string): void
  addMessage(chatId: string, message: Message): void
  addReceipt(chatId: string, seq: number, receipt: Receipt): void
  markQueueChanged(chatId: string): void
  markDetailsChanged(chatId: string): void
}

/** Batches committed changes into one `publish` call for each chat, deferred until the callers have their responses. */
export function createChangeFeed(
  ctx: PluginContext,
  db: Db,
  publish: (chatId: string, changes: PendingChanges) => void,
): ChangeFeed {
  let changesByChatId = new Map<string, PendingChanges>()

  function flush(): void {
    const batch = changesByChatId
    changesByChatId = new Map()
    if (ctx.signal.aborted) return
    for (const [chatId, changes] of batch) {
      try {
        publish(chatId, changes)
      } catch (err) {
        ctx.log.error({ err }, 'failed to publish a chat change')
      }
    }
  }

  function recordChange(chatId: string, applyChange: (changes: PendingChanges) => unknown): void {
    db.afterCommit(() => {
      if (changesByChatId.size === 0) setImmediate(flush)
      const changes = changesByChatId.getOrInsert(chatId, {
        messages: [],
        receipts: [],
        stateChanged: false,
        queueChanged: false,
        detailsChanged: false,
      })
      applyChange(changes)
    })
  }

  function recordStateChange(chatId: string, applyChange?: (changes: PendingChanges) => unknown): void {
    recordChange(chatId, (changes) => {
      changes.stateChanged = true
      applyChange?.(changes)
    })
  }

  return {
    markChatChanged: (chatId) => recordStateChange(chatId),
    addMessage: (chatId, message) => recordStateChange(chatId, (changes) => changes.messages.push(message)),
    addReceipt: (chatId, seq, receipt) => recordStateChange(chatId, (changes) => changes.receipts.push([seq, receipt])),
    markQueueChanged: (chatId) => recordStateChange(chatId, (changes) => (changes.queueChanged = true)),
    markDetailsChanged: (chatId) => recordChange(chatId, (changes) => (changes.detailsChanged = true)),
  }
}
