import type { PluginContext } from '../../../kernel/index.ts'
import { implement, notificationActions, type Db, type OwnerAction, type TargetStatus } from '../../contracts/index.ts'
import { listTargets } from './channels.ts'
import type { Outbox } from './outbox.ts'
import type { NotificationStore } from './store.ts'
import { RENEWAL_INTERVAL_MS, type ViewTracker } from './views.ts'

interface ActionDependencies {
  db: Db
  store: NotificationStore
  outbox: Outbox
  viewTracker: ViewTracker
}

export function createNotificationActions(
  ctx: PluginContext,
  { db, store, outbox, viewTracker }: ActionDependencies,
): OwnerAction[] {
  const getStatus = (): { results: TargetStatus[] } => ({
    results: listTargets(ctx).map(({ key, name }) => ({ target: name, ...store.getLastResult(key) })),
  })

  /** The owner was not alerted, so the deduplication must not suppress the next alert of the same event. */
  function discardSeenAlerts(chatId: string, seenSeq: number): void {
    const events = store.removeAlertsUpTo(chatId, seenSeq)
    if (events.includes('inputRequired')) store.releaseKeys(chatId, 'input')
    if (events.includes('errors')) store.releaseKeys(chatId, 'error')
  }

  return implement(notificationActions, {
    'notifications.test': () => outbox.sendTest().then(getStatus),
    'notifications.status': getStatus,
    async 'notifications.reportView'({ chatId, pageId, isVisible, seenSeq }) {
      if (seenSeq !== undefined && store.listPendingChatIds().includes(chatId)) {
        await db.write(() => discardSeenAlerts(chatId, seenSeq))
      }
      const hasLease = isVisible && listTargets(ctx).length > 0
      if (hasLease) viewTracker.renewLease(chatId, pageId)
      else viewTracker.releaseLease(chatId, pageId)
      return { renewAfterMs: hasLease ? RENEWAL_INTERVAL_MS : undefined }
    },
  })
}
