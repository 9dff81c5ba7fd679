// Publishes what each chat's agent is doing. It is not a summary field, because the widget can read a summary.
import type { PluginContext } from '../../../kernel/index.ts'
import type { Clock, OwnerApi } from '../../contracts/index.ts'
import type { ItemCache } from './cache.ts'
import { describeActivity } from './items.ts'

/** Every client receives the label of every chat, so a step that ends within this delay is not published. */
const UPDATE_DELAY_MS = 500

export interface ActivityTracker {
  /** Call it when the chat's items have changed. */
  scheduleUpdate(chatId: string): void
  listLabels(): { chatId: string; label: string }[]
}

export function trackActivity(ctx: PluginContext, clock: Clock, ownerApi: OwnerApi, cache: ItemCache): ActivityTracker {
  const labelsByChatId = new Map<string, string>()
  const changedChatIds = new Set<string>()
  let cancelTimer: (() => void) | undefined

  function updateLabels(): void {
    cancelTimer = undefined
    for (const chatId of changedChatIds) {
      // A plan stays running while its steps are carried out.
      const item = cache.listRunningItems(chatId).findLast(({ kind }) => kind !== 'plan')
      const label = item && describeActivity(item)
      if (label === labelsByChatId.get(chatId)) continue
      if (label) labelsByChatId.set(chatId, label)
      else labelsByChatId.delete(chatId)
      ownerApi.publish('timeline.activityChanged', { chatId, label }, { topic: 'chats' })
    }
    changedChatIds.clear()
  }

  ctx.onStop(() => cancelTimer?.())
  return {
    scheduleUpdate(chatId) {
      changedChatIds.add(chatId)
      if (!ctx.signal.aborted) cancelTimer ??= clock.after(UPDATE_DELAY_MS, updateLabels)
    },
    listLabels: () => Array.from(labelsByChatId, ([chatId, label]) => ({ chatId, label })),
  }
}
