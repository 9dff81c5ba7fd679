// Accumulates reports in memory until the next save. Reads include them, so they are exact while the disk is full.
import type { AgentLimit, Chat, ChatUsage } from '../../contracts/index.ts'
import { findChatSummary } from '../../lib/chat-summary.ts'
import type { DailySum, UsageStore, UsageSum } from './store.ts'
import { addTotals, mergeChatUsage, ZERO_TOTALS } from './totals.ts'

export type UsageBuffer = ReturnType<typeof createUsageBuffer>

const buildLimitKey = ({ agent, window }: AgentLimit): string => JSON.stringify([agent, window])

const compareLimits = (first: AgentLimit, second: AgentLimit): number =>
  first.agent.localeCompare(second.agent) || first.window.localeCompare(second.window, 'en', { numeric: true })

export function createUsageBuffer(store: UsageStore, chat: Pick<Chat, 'summary'>) {
  /** Each chat's usage including its stored part. `project` is read once for each save interval. */
  const unsavedChats = new Map<string, { project: string; usage: ChatUsage }>()
  const unsavedSums = new Map<string, DailySum>()
  const unsavedLimits = new Map<string, AgentLimit>()

  function loadChat(chatId: string): { project: string; usage: ChatUsage } | undefined {
    const summary = findChatSummary(chat, chatId)
    return summary && { project: summary.project ?? '', usage: store.findChatUsage(chatId) ?? ZERO_TOTALS }
  }

  return {
    /** The usage of a deleted chat is added only to the sums. */
    addUsage(chatId: string, agent: string, day: string, increment: ChatUsage): void {
      const entry = unsavedChats.get(chatId) ?? loadChat(chatId)
      if (entry) unsavedChats.set(chatId, { ...entry, usage: mergeChatUsage(entry.usage, { ...increment, agent }) })
      if (!increment.inputTokens && !increment.outputTokens && increment.costUsd === undefined) return
      const project = entry?.project ?? ''
      const key = JSON.stringify([day, agent, project])
      unsavedSums.set(key, { day, agent, project, ...addTotals(unsavedSums.get(key) ?? ZERO_TOTALS, increment) })
    },
    setLimit: (limit: AgentLimit): void => void unsavedLimits.set(buildLimitKey(limit), limit),
    removeChat: (chatId: string): void => void unsavedChats.delete(chatId),

    findChatUsage: (chatId: string): ChatUsage | undefined =>
      unsavedChats.get(chatId)?.usage ?? store.findChatUsage(chatId),
    /** Covers all time if `firstDay` is omitted. An agent and project may have several rows. */
    listSums: (firstDay?: string): UsageSum[] => [
      ...store.listSums(firstDay),
      ...unsavedSums.values().filter(({ day }) => day >= (firstDay ?? '')),
    ],
    listLimits: (): AgentLimit[] =>
      [
        ...store.listLimits().filter((limit) => !unsavedLimits.has(buildLimitKey(limit))),
        ...unsavedLimits.values(),
      ].sort(compareLimits),

    /** Runs inside a transaction. Call `clear` after its commit. */
    writeChanges(): void {
      for (const [chatId, { usage }] of unsavedChats) store.saveChatUsage(chatId, usage)
      for (const sum of unsavedSums.values()) store.addSum(sum)
      for (const limit of unsavedLimits.values()) store.saveLimit(limit)
    },
    clear(): void {
      for (const unsavedEntries of [unsavedChats, unsavedSums, unsavedLimits]) unsavedEntries.clear()
    },
  }
}
