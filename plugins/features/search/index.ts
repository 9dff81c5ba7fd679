import { definePlugin } from '../../../kernel/index.ts'
import { Chat, Clock, Db, implement, OwnerActions, Search, searchActions } from '../../contracts/index.ts'
import { startPurge } from './purge.ts'
import { createIndexer } from './indexer.ts'
import { getPartText } from './parts.ts'
import { buildSnippet } from './snippet.ts'
import { openStore } from './store.ts'
import { createIndexMaintenance } from './maintenance.ts'
import { parseQuery } from './tokenizer.ts'

const PAGE_SIZE = 50
/** Enough steps to index recent messages. A larger backlog is reported as `isIndexing` instead of awaited. */
const MAX_INDEXING_STEPS_PER_QUERY = 300

export default definePlugin({
  name: 'search',
  provides: Search,
  needs: { db: Db, clock: Clock, chat: Chat },
  setup(ctx, { db, clock, chat }) {
    const store = openStore(db)
    const maintenance = createIndexMaintenance(db)
    const indexer = createIndexer(ctx, { db, clock, chat, store, maintenance })
    const deletedChatIds = startPurge(ctx, { db, chat, maintenance })
    ctx.add(
      OwnerActions,
      ...implement(searchActions, {
        async 'search.query'({ text, chatId, before = Number.MAX_SAFE_INTEGER }) {
          const isIndexing = await indexer.indexPending(MAX_INDEXING_STEPS_PER_QUERY)
          const query = parseQuery(text)
          const entries = store.findEntries(
            query,
            { chatId: chatId && chat.summary(chatId).id, excludedChatIds: deletedChatIds },
            Math.min(Math.max(before, 0), Number.MAX_SAFE_INTEGER),
            PAGE_SIZE + 1,
          )
          const hits = entries.slice(0, PAGE_SIZE).map(({ chatId, seq, part }) => {
            const { role, at, text } = chat.findMessage(chatId, seq)!
            return {
              chatId,
              chatTitle: chat.summary(chatId).title,
              seq,
              role,
              at,
              ...buildSnippet(getPartText(text, part), query, part > 0),
            }
          })
          return {
            hits: hits.sort((a, b) => b.at - a.at),
            next: entries[PAGE_SIZE] && entries[PAGE_SIZE - 1]!.id,
            isIndexing,
          }
        },
      }),
    )
    return {}
  },
})
