import type { Chat, Clock, Timeline, TimelineRecord, TimelineUpdate } from '../../contracts/index.ts'
import { appendBounded } from '../../lib/bounded-output.ts'
import { findChatSummary } from '../../lib/chat-summary.ts'
import type { ItemCache } from './cache.ts'
import type { TimelineFeed } from './feed.ts'
import { applyUpdate } from './items.ts'
import { stripTerminalChunk } from './terminal-text.ts'

interface TimelineOptions {
  cache: ItemCache
  feed: TimelineFeed
  chat: Pick<Chat, 'summary'>
  clock: Clock
  onChange(chatId: string): void
}

/** Each member ignores a deleted chat and an unknown item, because an agent's events may arrive late. */
export function createTimeline({ cache, feed, chat, clock, onChange }: TimelineOptions): Timeline {
  /** The incomplete escape sequence at the end of an item's latest chunk. */
  const remainders = new WeakMap<TimelineRecord, string>()

  function createItem(chatId: string, { id, kind }: TimelineUpdate, seq: number): TimelineRecord | undefined {
    if (!kind) return undefined
    const position = cache.allocatePosition(chatId)
    return { id, kind, title: '', status: 'running', seq, position, startedAt: clock.now() }
  }

  function findOrCreateItem(chatId: string, update: TimelineUpdate): TimelineRecord | undefined {
    const summary = findChatSummary(chat, chatId)
    return summary && (cache.findItem(chatId, update.id) ?? createItem(chatId, update, summary.lastSeq))
  }

  function saveItem(chatId: string, update: TimelineUpdate): void {
    const previousItem = findOrCreateItem(chatId, update)
    if (!previousItem) return
    const item = applyUpdate(previousItem, update, clock.now())
    if (update.output === undefined) remainders.set(item, remainders.get(previousItem) ?? '')
    cache.setItem(chatId, item.id, item)
    feed.addUpdate(chatId, item, item.output !== previousItem.output || item.diff !== previousItem.diff)
    onChange(chatId)
  }

  return {
    saveItem,
    appendOutput(chatId, itemId, chunk) {
      const previousItem = cache.isCached(chatId, itemId) ? cache.findItem(chatId, itemId) : undefined
      if (previousItem?.status !== 'running') return
      const { text, remainder } = stripTerminalChunk((remainders.get(previousItem) ?? '') + chunk)
      const item = { ...previousItem, ...appendBounded(previousItem, text) }
      remainders.set(item, remainder)
      cache.setItem(chatId, itemId, item)
      feed.addOutput(chatId, item, text)
      onChange(chatId)
    },
    removeItem(chatId, itemId) {
      const item = cache.findItem(chatId, itemId)
      if (!item) return
      cache.setItem(chatId, itemId, undefined)
      feed.addRemoval(chatId, item)
      onChange(chatId)
    },
    closeItems(chatId, status) {
      for (const { id } of cache.listRunningItems(chatId)) saveItem(chatId, { id, status })
    },
  }
}
