import { definePlugin } from '../../../kernel/index.ts'
import {
  InboxContributors,
  Chat,
  ChatDeleted,
  ChatDetails,
  Clock,
  Db,
  OwnerActions,
  OwnerApi,
  Usage,
} from '../../contracts/index.ts'
import { CostReported, PlanLimitsReported } from '../../contracts/index.ts'
import { formatDay } from '../../lib/days.ts'
import { createSaveScheduler } from '../../lib/save-scheduler.ts'
import { createActions } from './actions.ts'
import { createUsageBuffer } from './buffer.ts'
import { openStore } from './store.ts'
import { parseIncrement, parseLimit, ZERO_TOTALS } from './totals.ts'

/** Reports are saved and published at most this often. A crash loses at most those of one interval. */
const SAVE_DELAY_MS = 1000

export default definePlugin({
  name: 'usage',
  provides: Usage,
  needs: { db: Db, clock: Clock, chat: Chat, ownerApi: OwnerApi },
  setup(ctx, { db, clock, chat, ownerApi }) {
    const buffer = createUsageBuffer(openStore(db), chat)
    const changedChatIds = new Set<string>()
    let hasChangedLimits = false

    function publishChanges(): void {
      for (const chatId of changedChatIds) chat.refresh(chatId)
      changedChatIds.clear()
      if (hasChangedLimits) ownerApi.publish('usage.limitsChanged', { limits: buffer.listLimits() }, { topic: 'usage' })
      hasChangedLimits = false
    }

    const scheduleSave = createSaveScheduler(ctx, clock, SAVE_DELAY_MS, () => {
      publishChanges()
      db.transaction(() => buffer.writeChanges())
      buffer.clear()
    })

    ctx.add(OwnerActions, ...createActions(clock, chat, buffer))
    ctx.add(ChatDetails, { name: 'usage', of: buffer.findChatUsage })
    ctx.add(InboxContributors, {
      name: 'usage',
      getCompletionDetails: (chatId, goalRevision) =>
        goalRevision ? undefined : { costUsd: buffer.findChatUsage(chatId)?.costUsd },
    })
    ctx.on(ChatDeleted, ({ chatId }) => db.afterCommit(() => buffer.removeChat(chatId)))

    return {
      recordUsage(chatId, agent, increment) {
        const usage = parseIncrement(increment)
        buffer.addUsage(chatId, agent, formatDay(clock.now()), usage)
        changedChatIds.add(chatId)
        scheduleSave()
        if (usage.costUsd) ctx.call(CostReported, { chatId, costUsd: usage.costUsd })
      },
      getTotals: (chatId) => buffer.findChatUsage(chatId) ?? ZERO_TOTALS,
      recordLimits(agent, limits) {
        for (const limit of limits) buffer.setLimit({ agent, ...parseLimit(limit), reportedAt: clock.now() })
        hasChangedLimits = true
        scheduleSave()
        ctx.call(PlanLimitsReported, { agent })
      },
      listLimits: (agent) => buffer.listLimits().filter((limit) => limit.agent === agent),
    }
  },
})
