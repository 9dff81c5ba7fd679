// Loaded by the first inbox action. From then on it follows the chats' changes.
import type { PluginContext } from '../../../kernel/index.ts'
import { ChatDeleted, ChatPublished, implement, inboxActions } from '../../contracts/index.ts'
import type { Chat, Clock, Db, InboxCounts, OwnerAction, OwnerApi } from '../../contracts/index.ts'
import { findChatSummary } from '../../lib/chat-summary.ts'
import { isRunningItem } from './chat-items.ts'
import { buildCompletion } from './completions.ts'
import { createItemCache, type CachedItem } from './item-cache.ts'
import type { CompletionFilter, InboxStore } from './store.ts'

const DEFAULT_LIMIT = 20
/** A seen completion stays listed this long, so that a reload, or a return from one of the chats, still shows it. */
const VISIT_DURATION_MS = 30 * 60_000
/** Batches the changes of busy chats, and keeps the work out of the delivery of their messages. */
const PUBLISH_DELAY_MS = 200

export async function startRuntime(
  ctx: PluginContext,
  { db, clock, chat, ownerApi }: { db: Db; clock: Clock; chat: Chat; ownerApi: OwnerApi },
  store: InboxStore,
): Promise<OwnerAction[]> {
  const cache = createItemCache(ctx, chat)
  const staleChatIds = new Set<string>()
  let hasChanged = false
  let cancelTimer: (() => void) | undefined

  /** A chat that is running again hides its previous request, which its next completion replaces. */
  const buildFilter = (seenAfter: number): CompletionFilter => ({
    seenAfter,
    runningChatIds: cache.listRunningChatIds(),
  })

  const getCounts = (): InboxCounts => ({
    needsOwnerCount: cache.getNeedsOwnerCount(),
    unseenCount: store.countCompletions(buildFilter(Infinity)),
  })

  function updateStaleChats(): void {
    for (const chatId of staleChatIds) {
      const hasNewItems = cache.updateChat(chatId, clock.now())
      // The details of a completion, such as its diff size, may arrive after it.
      hasChanged ||= hasNewItems || store.hasCompletion(chatId)
    }
    staleChatIds.clear()
  }

  function publishChanges(): void {
    cancelTimer?.()
    cancelTimer = undefined
    updateStaleChats()
    if (hasChanged) ownerApi.publish('inbox.changed', getCounts(), { topic: 'inbox' })
    hasChanged = false
  }

  function markChatStale(chatId: string): void {
    staleChatIds.add(chatId)
    cancelTimer ??= clock.after(PUBLISH_DELAY_MS, publishChanges)
  }

  async function editCompletions(edit: () => void): Promise<object> {
    await db.write(edit)
    hasChanged = true
    publishChanges()
    return {}
  }

  const buildSection = (items: CachedItem[], limit: number) => ({
    items: items.slice(0, limit).map(({ id, chatId, item }) => ({ ...item, id, chat: chat.summary(chatId) })),
    totalCount: items.length,
  })

  ctx.on(ChatPublished, ({ id }) => markChatStale(id))
  ctx.on(ChatDeleted, ({ chatId }) =>
    db.afterCommit(() => {
      hasChanged = true
      markChatStale(chatId)
    }),
  )
  ctx.onStop(() => cancelTimer?.())
  await cache.scanChats()

  return implement(inboxActions, {
    async 'inbox.list'({ limit = DEFAULT_LIMIT }) {
      updateStaleChats()
      const { needsOwner = [], running = [] } = Object.groupBy(cache.listItems(), ({ item }) =>
        isRunningItem(item) ? 'running' : 'needsOwner',
      )
      const filter = buildFilter(clock.now() - VISIT_DURATION_MS)
      const totalCount = store.countCompletions(filter)
      const completions = store.listCompletions(filter, limit).flatMap((row) => {
        // The rows of a deleted chat are removed after the chat itself.
        const summary = findChatSummary(chat, row.chatId)
        return summary ? [buildCompletion(ctx, row, summary)] : []
      })
      return {
        needsOwner: buildSection(needsOwner, limit),
        running: buildSection(running, limit),
        finished: { items: await Promise.all(completions), totalCount },
      }
    },
    'inbox.getCounts'() {
      updateStaleChats()
      return getCounts()
    },
    'inbox.markSeen': ({ ids }) =>
      editCompletions(() => {
        store.removeSeenUntil(clock.now() - VISIT_DURATION_MS)
        for (const id of ids) store.markSeen(id, clock.now())
      }),
    'inbox.clear': ({ throughId }) => editCompletions(() => store.removeThrough(throughId)),
  })
}
