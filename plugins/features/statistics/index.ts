import { definePlugin } from '../../../kernel/index.ts'
import {
  Chat,
  Clock,
  Conversations,
  Db,
  GoalChanged,
  implement,
  OwnerActions,
  RequestCompleted,
  Statistics,
  statisticsActions,
  ToolCalled,
  ToolExtensions,
  type Figures,
} from '../../contracts/index.ts'
import { findChatSummary } from '../../lib/chat-summary.ts'
import { formatDay } from '../../lib/days.ts'
import { buildReport } from './report.ts'
import { trackSpans } from './spans.ts'
import { openStore } from './store.ts'
import { countWakes } from './wakes.ts'

export default definePlugin({
  name: 'statistics',
  provides: Statistics,
  needs: { db: Db, clock: Clock, chat: Chat, conversations: Conversations },
  setup(ctx, { db, clock, chat, conversations }) {
    const store = openStore(db)
    const { updateSpan, flushChanges } = trackSpans(ctx, { db, clock, chat, store })
    countWakes(ctx, clock, store)

    function addCounts(chatId: string, counts: Partial<Figures>): void {
      const summary = findChatSummary(chat, chatId)
      store.addFigures(formatDay(clock.now()), summary ?? {}, counts)
      if (summary) updateSpan(summary, clock.now())
    }

    // Deferred until just before the tool's transaction commits, when `chat_open` has set the chat's project.
    ctx.on(ToolCalled, ({ chatId }) => db.beforeCommit(() => addCounts(chatId, { calls: 1 })))
    ctx.on(RequestCompleted, ({ chatId }) => addCounts(chatId, { turns: 1 }))
    ctx.on(GoalChanged, ({ chatId, goal }) => {
      if (goal.status === 'completed') addCounts(chatId, { goals: 1 })
    })
    ctx.add(ToolExtensions, {
      // `ToolCalled` is not called for a conversation that has no chat until this call joins one.
      async around(call, next) {
        const isJoining = call.tool.conversation === 'joins' && !conversations.findChatId(call)
        const result = await next()
        const chatId = isJoining && (conversations.findChatId(call) ?? result.chatId)
        if (typeof chatId !== 'string') return result
        await db
          .write(() => addCounts(chatId, { calls: 1 }))
          .catch((err: unknown) => ctx.log.error({ err, chatId }, 'failed to count a tool call'))
        return result
      },
    })

    ctx.add(
      OwnerActions,
      ...implement(statisticsActions, {
        'statistics.get'({ days }) {
          flushChanges()
          return buildReport(store, clock.now(), days)
        },
      }),
    )
    return {}
  },
})
