// Coalesces the changes of items into events for the owner's clients.
import type { Clock, OwnerApi, TimelineContentChange, TimelineHeader, TimelineRecord } from '../../contracts/index.ts'
import { MAX_OUTPUT_LENGTH } from '../../lib/bounded-output.ts'
import { createEmptyGroup, type ItemCache } from './cache.ts'
import { toHeader } from './items.ts'

/** About one frame. A change after a longer pause is published in the same event loop iteration. */
const MIN_PUBLISH_INTERVAL_MS = 15

interface PendingChange {
  /** The item's latest state. */
  item: TimelineRecord
  isRemoved?: boolean
  hasHeaderChanged?: boolean
  /** Supersedes `appendedText`. */
  isContentReplaced?: boolean
  appendedText: string
}

export type TimelineFeed = ReturnType<typeof createFeed>

export function findRunningStep(cache: ItemCache, chatId: string): TimelineHeader | undefined {
  const item = cache.listRunningItems(chatId).findLast(({ kind }) => kind !== 'text' && kind !== 'plan')
  return item && toHeader(item)
}

function toContentChange({ item, isContentReplaced, appendedText }: PendingChange): TimelineContentChange {
  const { id, output, omittedLength, diff } = item
  return isContentReplaced ? { id, output, omittedLength, diff } : { id, appendedText }
}

export function createFeed(cache: ItemCache, clock: Clock, ownerApi: OwnerApi, signal: AbortSignal) {
  const pendingByChatId = new Map<string, Map<string, PendingChange>>()
  let revision = 0
  let isScheduled = false

  function publishChat(chatId: string): void {
    const changes = [...(pendingByChatId.get(chatId)?.values() ?? [])]
    if (!pendingByChatId.delete(chatId)) return
    revision++
    const removedIds = changes.filter(({ isRemoved }) => isRemoved).map(({ item }) => item)
    const retainedChanges = changes.filter(({ isRemoved }) => !isRemoved)
    const items = retainedChanges.filter(({ hasHeaderChanged }) => hasHeaderChanged).map(({ item }) => toHeader(item))
    const { text = [], step = [] } = Object.groupBy(
      retainedChanges.filter(({ isContentReplaced, appendedText }) => isContentReplaced || appendedText),
      ({ item }) => (item.kind === 'text' ? 'text' : 'step'),
    )
    if (step.length > 0) {
      const contents = step.map(toContentChange)
      ownerApi.publish('timeline.contentChanged', { chatId, revision, contents }, { topic: `timeline:${chatId}` })
    }
    if (items.length + removedIds.length + text.length === 0) return
    const seqs = new Set([...items, ...removedIds].map(({ seq }) => seq))
    ownerApi.publish(
      'timeline.changed',
      {
        chatId,
        revision,
        items,
        removedIds: removedIds.map(({ id }) => id),
        groups: Array.from(seqs, (seq) => cache.listGroups(chatId, seq, seq)[0] ?? createEmptyGroup(seq)),
        runningStep: findRunningStep(cache, chatId),
        contents: text.map(toContentChange),
      },
      { topic: `chat:${chatId}` },
    )
  }

  function publishPending(): void {
    isScheduled = pendingByChatId.size > 0 && !signal.aborted
    if (!isScheduled) return
    clock.after(MIN_PUBLISH_INTERVAL_MS, publishPending)
    for (const chatId of pendingByChatId.keys()) publishChat(chatId)
  }

  function getPendingChange(chatId: string, item: TimelineRecord): PendingChange {
    if (!isScheduled) setImmediate(publishPending)
    isScheduled = true
    const changes = pendingByChatId.getOrInsertComputed(chatId, () => new Map())
    return Object.assign(changes.getOrInsert(item.id, { item, appendedText: '' }), { item, isRemoved: false })
  }

  return {
    addUpdate(chatId: string, item: TimelineRecord, isContentReplaced: boolean): void {
      const change = getPendingChange(chatId, item)
      change.hasHeaderChanged = true
      change.isContentReplaced ||= isContentReplaced
    },
    addOutput(chatId: string, item: TimelineRecord, text: string): void {
      const change = getPendingChange(chatId, item)
      change.isContentReplaced ||= change.appendedText.length + text.length > MAX_OUTPUT_LENGTH
      if (!change.isContentReplaced) change.appendedText += text
    },
    addRemoval: (chatId: string, item: TimelineRecord): void => void (getPendingChange(chatId, item).isRemoved = true),
    removeChat: (chatId: string): void => void pendingByChatId.delete(chatId),
    /** Publishes the chat's pending changes, and returns the revision of a snapshot that is read now. */
    flushChat(chatId: string): number {
      publishChat(chatId)
      return revision
    },
  }
}
