import { implement, usageActions } from '../../contracts/index.ts'
import type { Chat, Clock, OwnerAction, UsageTotals } from '../../contracts/index.ts'
import { formatDay, getMidnight } from '../../lib/days.ts'
import type { UsageBuffer } from './buffer.ts'
import type { UsageSum } from './store.ts'
import { sumTotals, ZERO_TOTALS } from './totals.ts'

function groupSums(sums: UsageSum[], field: 'agent' | 'project'): (UsageTotals & { name: string })[] {
  const groups = Map.groupBy(sums, (sum) => sum[field])
  return [...groups.keys()].sort().map((name) => ({ name, ...sumTotals(groups.get(name)!) }))
}

export function createActions(clock: Clock, chat: Pick<Chat, 'assertExists'>, buffer: UsageBuffer): OwnerAction[] {
  return implement(usageActions, {
    'usage.get'({ chatId }) {
      if (chatId === undefined) return sumTotals(buffer.listSums())
      chat.assertExists(chatId)
      return buffer.findChatUsage(chatId) ?? ZERO_TOTALS
    },
    'usage.getStatistics'({ days: dayCount }) {
      const sums = buffer.listSums(dayCount ? formatDay(getMidnight(clock.now(), 1 - dayCount)) : undefined)
      return { total: sumTotals(sums), byAgent: groupSums(sums, 'agent'), byProject: groupSums(sums, 'project') }
    },
    'usage.listLimits': () => ({ limits: buffer.listLimits() }),
  })
}
