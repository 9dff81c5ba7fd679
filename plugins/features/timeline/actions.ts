import { BackchannelError } from '../../../kernel/index.ts'
import { implement, timelineActions, type Chat, type OwnerAction, type TimelineRecord } from '../../contracts/index.ts'
import type { ActivityTracker } from './activity.ts'
import type { ItemCache } from './cache.ts'
import { findRunningStep, type TimelineFeed } from './feed.ts'

const DEFAULT_LIMIT = 100
const VIEW_ENTRY_COUNT = 500

export function createActions(
  chat: Pick<Chat, 'assertExists'>,
  cache: ItemCache,
  feed: TimelineFeed,
  activity: ActivityTracker,
): OwnerAction[] {
  /** Returns the revision of the reads that follow synchronously. Throws if there is no such chat. */
  function beginSnapshot(chatId: string): number {
    chat.assertExists(chatId)
    return feed.flushChat(chatId)
  }

  function getItem(chatId: string, id: string): TimelineRecord {
    const item = cache.findItem(chatId, id)
    if (item) return item
    throw new BackchannelError('not_found', 'unknown_item', `This chat's timeline has no item "${id.slice(0, 80)}".`)
  }

  return implement(timelineActions, {
    'timeline.list': ({ chatId, before: beforeId, limit = DEFAULT_LIMIT, seq }) => {
      const revision = beginSnapshot(chatId)
      const end = { seq: seq ?? Number.MAX_SAFE_INTEGER, position: Number.MAX_SAFE_INTEGER }
      const beforeItem = beforeId === undefined ? end : getItem(chatId, beforeId)
      const range = { fromSeq: seq ?? 0, before: beforeItem.seq > end.seq ? end : beforeItem }
      const items = cache.listHeaders(chatId, range, limit + 1)
      return { items: items.slice(-limit), hasOlder: items.length > limit, revision }
    },
    'timeline.get': ({ chatId, id }) => ({ revision: beginSnapshot(chatId), ...getItem(chatId, id) }),
    'timeline.listActivity': () => ({ chats: activity.listLabels() }),
    'timeline.view': ({ chatId, fromSeq }) => ({
      revision: beginSnapshot(chatId),
      groups: cache.listGroups(chatId, fromSeq, fromSeq + VIEW_ENTRY_COUNT - 1),
      runningStep: findRunningStep(cache, chatId),
      latestText: cache.findLatestText(chatId),
    }),
  })
}
