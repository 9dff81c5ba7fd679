// A write-back cache over the store. It holds each item that is running or unsaved, and its reads include them.
import type { TimelineGroup, TimelineHeader, TimelineRecord } from '../../contracts/index.ts'
import { countItem, toHeader } from './items.ts'
import type { ItemRange, TimelineStore } from './store.ts'

const MAX_ITEMS_PER_CHAT = 100_000
/** Bounds the memory of a chat while the disk is unwritable. */
const MAX_UNSAVED_ITEMS = 1000

interface CacheEntry {
  /** Undefined once the item is removed. Records are immutable, so the entry is saved if `current === saved`. */
  current?: TimelineRecord
  saved?: TimelineRecord
}

interface ChatCache {
  entries: Map<string, CacheEntry>
  lastPosition: number
}

export type ItemCache = ReturnType<typeof createItemCache>

export const createEmptyGroup = (seq: number): TimelineGroup => ({
  seq,
  stepCount: 0,
  textCount: 0,
  failedCount: 0,
  deniedCount: 0,
  interruptedCount: 0,
})

const compareByPosition = (a: TimelineHeader, b: TimelineHeader): number => a.position - b.position

export function createItemCache(store: TimelineStore) {
  const chats = new Map<string, ChatCache>()

  const getChatCache = (chatId: string): ChatCache =>
    chats.getOrInsertComputed(chatId, () => ({ entries: new Map(), lastPosition: store.getLastPosition(chatId) }))
  const listEntries = (chatId: string): CacheEntry[] => [...(chats.get(chatId)?.entries.values() ?? [])]
  const listCachedItems = (chatId: string): TimelineRecord[] =>
    listEntries(chatId)
      .map(({ current }) => current)
      .filter((item) => item !== undefined)
  const isCached = (chatId: string, id: string): boolean => !!chats.get(chatId)?.entries.has(id)

  function evictSavedEntries(): void {
    for (const [chatId, { entries }] of chats) {
      for (const [id, { current, saved }] of entries)
        if (current === saved && current?.status !== 'running') entries.delete(id)
      if (entries.size === 0) chats.delete(chatId)
    }
  }

  return {
    isCached,
    allocatePosition: (chatId: string): number => ++getChatCache(chatId).lastPosition,
    /** Removes the item if `item` is undefined. */
    setItem(chatId: string, id: string, item: TimelineRecord | undefined): void {
      const { entries } = getChatCache(chatId)
      entries.getOrInsertComputed(id, () => ({ saved: store.findItem(chatId, id) })).current = item
    },
    removeChat: (chatId: string): void => void chats.delete(chatId),
    listChatIds: (): string[] => [...chats.keys()],

    findItem: (chatId: string, id: string): TimelineRecord | undefined =>
      isCached(chatId, id) ? chats.get(chatId)!.entries.get(id)!.current : store.findItem(chatId, id),
    /** Oldest first. */
    listRunningItems: (chatId: string): TimelineRecord[] =>
      listCachedItems(chatId)
        .filter(({ status }) => status === 'running')
        .sort(compareByPosition),
    findLatestText(chatId: string): TimelineRecord | undefined {
      const items = listCachedItems(chatId).filter(({ kind, parentId }) => kind === 'text' && !parentId)
      const storedItem = store.findLatestText(chatId)
      if (storedItem && !isCached(chatId, storedItem.id)) items.push(storedItem)
      return items.sort(compareByPosition).at(-1)
    },
    /** Returns the last `limit` items of `range`, oldest first. */
    listHeaders(chatId: string, range: ItemRange, limit: number): TimelineHeader[] {
      const { fromSeq, before } = range
      const cachedItems = listCachedItems(chatId).filter(
        ({ seq, position }) => seq >= fromSeq && seq <= before.seq && position < before.position,
      )
      const removedCount = listEntries(chatId).filter(({ current }) => !current).length
      const storedHeaders = store
        .listHeaders(chatId, range, limit + removedCount)
        .filter(({ id }) => !isCached(chatId, id))
      return [...storedHeaders, ...cachedItems.map(toHeader)].sort(compareByPosition).slice(-limit)
    },
    listGroups(chatId: string, fromSeq: number, toSeq: number): TimelineGroup[] {
      const groups = new Map(store.listGroups(chatId, fromSeq, toSeq).map((group) => [group.seq, group]))
      function adjustCounts(item: TimelineRecord | undefined, sign: 1 | -1): void {
        if (item && item.seq >= fromSeq && item.seq <= toSeq)
          countItem(groups.getOrInsertComputed(item.seq, createEmptyGroup), item, sign)
      }
      for (const { current, saved } of listEntries(chatId)) {
        adjustCounts(saved, -1)
        adjustCounts(current, 1)
      }
      return [...groups.values()].filter(({ stepCount, textCount }) => stepCount + textCount > 0)
    },

    /** Writes the unsaved items in the caller's transaction. Call the returned function once that has committed. */
    writeChanges(): () => void {
      const writtenRecords = new Map<CacheEntry, TimelineRecord | undefined>()
      for (const [chatId, { entries, lastPosition }] of chats) {
        for (const [id, entry] of entries) {
          const { current, saved } = entry
          if (current === saved) continue
          // An id that was removed and used again has a new position.
          if (current?.position !== saved?.position && saved) store.removeItem(chatId, id)
          if (current) store.saveItem(chatId, current)
          writtenRecords.set(entry, current)
        }
        if (lastPosition > MAX_ITEMS_PER_CHAT)
          store.removeItemsThrough(chatId, lastPosition - MAX_ITEMS_PER_CHAT, 2 * entries.size)
      }
      return () => {
        for (const [entry, item] of writtenRecords) entry.saved = item
        evictSavedEntries()
      }
    },
    /** Discards the oldest finished items beyond `MAX_UNSAVED_ITEMS` that were never saved. */
    discardOverflow(): void {
      for (const { entries } of chats.values()) {
        for (const [id, { current, saved }] of entries)
          if (entries.size > MAX_UNSAVED_ITEMS && !saved && current?.status !== 'running') entries.delete(id)
      }
    },
  }
}
