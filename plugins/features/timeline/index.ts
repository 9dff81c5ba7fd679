import { definePlugin } from '../../../kernel/index.ts'
import { Chat, ChatDeleted, ChatDetails, Clock, Db, OwnerActions, OwnerApi, Timeline } from '../../contracts/index.ts'
import { createActions } from './actions.ts'
import { trackActivity } from './activity.ts'
import { createItemCache } from './cache.ts'
import { createFeed } from './feed.ts'
import { createCacheSaver, startPruning } from './persistence.ts'
import { createTimeline } from './service.ts'
import { openStore } from './store.ts'

/** The number of entries that a chat opens with. */
const DETAIL_GROUP_COUNT = 50

export default definePlugin({
  name: 'timeline',
  provides: Timeline,
  needs: { db: Db, clock: Clock, chat: Chat, ownerApi: OwnerApi },
  setup(ctx, { db, clock, chat, ownerApi }) {
    const store = openStore(db)
    store.interruptRunningItems()
    const cache = createItemCache(store)
    const feed = createFeed(cache, clock, ownerApi, ctx.signal)
    const scheduleSave = createCacheSaver(ctx, db, clock, cache)
    const activity = trackActivity(ctx, clock, ownerApi, cache)
    startPruning(ctx, db, clock, store)

    ctx.add(OwnerActions, ...createActions(chat, cache, feed, activity))
    ctx.add(ChatDetails, {
      name: 'timeline',
      of(chatId) {
        const savedSeqs = store.listGroupSeqs(chatId, DETAIL_GROUP_COUNT)
        // The latest items may not be saved yet.
        const laterGroups = cache.listGroups(chatId, Math.max(-1, ...savedSeqs) + 1, Number.MAX_SAFE_INTEGER)
        const groupSeqs = [...laterGroups.map(({ seq }) => seq), ...savedSeqs]
        return groupSeqs.length > 0 ? { groupSeqs } : undefined
      },
    })
    ctx.on(ChatDeleted, ({ chatId }) =>
      db.afterCommit(() => {
        activity.scheduleUpdate(chatId)
        cache.removeChat(chatId)
        feed.removeChat(chatId)
      }),
    )
    return createTimeline({
      cache,
      feed,
      chat,
      clock,
      onChange(chatId) {
        scheduleSave()
        activity.scheduleUpdate(chatId)
      },
    })
  },
})
