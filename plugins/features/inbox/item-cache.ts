// Holds the current items of every chat, so that a listing reads only the chats that have changed.
import { setImmediate as yieldToEventLoop } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { assertValid, type PluginContext } from '../../../kernel/index.ts'
import { InboxContributors, InboxItem } from '../../contracts/index.ts'
import type { Chat, ChatSummary, InboxContributor } from '../../contracts/index.ts'
import { findChatSummary } from '../../lib/chat-summary.ts'
import { findStatusItem, isRunningItem, listQuestionItems } from './chat-items.ts'

const SCAN_BATCH_SIZE = 50

export interface CachedItem {
  id: string
  chatId: string
  /** When the item appeared or, for those of the first scan, when its chat last changed. */
  since: number
  /** The fields of the summary that a listed item displays or is bound to. */
  chatFields: Pick<ChatSummary, 'title' | 'stopCount'>
  item: InboxItem
}

export function createItemCache(ctx: PluginContext, chat: Chat) {
  const itemsByChatId = new Map<string, CachedItem[]>()
  const runningChatIds = new Set<string>()
  let needsOwnerCount = 0

  function setItems(chatId: string, items: CachedItem[]): void {
    const countNeedsOwner = (chatItems: CachedItem[] = []): number =>
      chatItems.filter(({ item }) => !isRunningItem(item)).length
    needsOwnerCount += countNeedsOwner(items) - countNeedsOwner(itemsByChatId.get(chatId))
    if (items.some(({ item }) => isRunningItem(item))) runningChatIds.add(chatId)
    else runningChatIds.delete(chatId)
    if (items.length > 0) itemsByChatId.set(chatId, items)
    else itemsByChatId.delete(chatId)
  }

  function listContributedItems(contributor: InboxContributor, summary: ChatSummary): InboxItem[] {
    try {
      return (contributor.listItems?.(summary) ?? []).map((item) => {
        // The round trip rejects a cycle or a BigInt, which would otherwise fail the whole response.
        const copy: InboxItem = JSON.parse(JSON.stringify(item))
        assertValid(InboxItem, copy)
        return { ...copy, key: `${contributor.name}:${copy.key}` }
      })
    } catch (err) {
      ctx.log.error({ err, chatId: summary.id, contributor: contributor.name }, 'an inbox contributor failed')
      return []
    }
  }

  /** Of a chat's running items, only the one with the latest `until` is kept. */
  function listChatItems(summary: ChatSummary): InboxItem[] {
    const items = [
      ...ctx.all(InboxContributors).flatMap((contributor) => listContributedItems(contributor, summary)),
      ...listQuestionItems(chat, summary),
    ]
    const statusItem = findStatusItem(chat, summary, items)
    if (statusItem) items.push(statusItem)
    const runningItems = items.filter(isRunningItem).sort((a, b) => (b.until ?? 0) - (a.until ?? 0))
    return [...items.filter((item) => !isRunningItem(item)), ...runningItems.slice(0, 1)]
  }

  /** Returns whether the chat's items have changed. */
  function updateChat(chatId: string, now?: number): boolean {
    const summary = findChatSummary(chat, chatId)
    const previousItems = itemsByChatId.get(chatId) ?? []
    if (!summary) {
      setItems(chatId, [])
      return previousItems.length > 0
    }
    const chatFields = { title: summary.title, stopCount: summary.stopCount }
    const items = listChatItems(summary).map((item) => {
      const id = `${chatId}:${item.key}`
      const since = previousItems.find((previous) => previous.id === id)?.since ?? now ?? summary.updatedAt
      return { id, chatId, since, chatFields, item }
    })
    setItems(chatId, items)
    return !isDeepStrictEqual(items, previousItems)
  }

  return {
    updateChat,
    async scanChats(): Promise<void> {
      for (const [index, chatId] of chat.listIds().entries()) {
        if (index % SCAN_BATCH_SIZE === 0) await yieldToEventLoop()
        ctx.signal.throwIfAborted()
        updateChat(chatId)
      }
    },
    /** Oldest first, so that a new item does not move those on screen. */
    listItems: (): CachedItem[] => [...itemsByChatId.values()].flat().sort((a, b) => a.since - b.since),
    listRunningChatIds: (): string[] => [...runningChatIds],
    getNeedsOwnerCount: (): number => needsOwnerCount,
  }
}
