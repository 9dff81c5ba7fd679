// Alerts the owner to a prompt that only the terminal can answer, because it has no approval card.
import type { PluginContext } from '../../../kernel/index.ts'
import { SummaryContributors, type Chat, type Clock, type Db, type Notifications } from '../../contracts/index.ts'

/** A person at the terminal answers within this time, and needs no alert. */
const ALERT_DELAY_MS = 5000
const ALERT_LABEL = 'Needs your permission'

/** Idempotent. While `isBlocked`, and after `ALERT_DELAY_MS`, the chat has the status `needs_owner`. */
export type PermissionAlertSetter = (chatId: string, isBlocked: boolean) => void

export function createPermissionAlertSetter(
  ctx: PluginContext,
  { db, clock, chat, notifications }: { db: Db; clock: Clock; chat: Chat; notifications?: Notifications },
): PermissionAlertSetter {
  /** In memory only: after a restart, the terminal's state is read again. */
  const alerts = new Map<string, { cancelTimer: () => void; isRaised: boolean }>()

  ctx.add(SummaryContributors, {
    name: 'permission-prompt',
    getContribution: (chatId) => (alerts.get(chatId)?.isRaised ? { status: 'needs_owner' } : undefined),
    listChatsNeedingOwner: () => [...alerts].filter(([, { isRaised }]) => isRaised).map(([chatId]) => chatId),
  })
  ctx.onStop(() => alerts.forEach(({ cancelTimer }) => cancelTimer()))

  function raiseAlert(chatId: string): void {
    const text = `${chat.summary(chatId).agent ?? 'The agent'} is waiting in its terminal for permission.`
    chat.postEntry(chatId, { role: 'warning', label: ALERT_LABEL, text })
    notifications?.notify({ chatId, event: 'inputRequired', headline: ALERT_LABEL, text })
  }

  function scheduleAlert(chatId: string): void {
    const alert = {
      isRaised: false,
      cancelTimer: clock.after(ALERT_DELAY_MS, () => {
        alert.isRaised = true
        db.writeWithRetry(() => {
          if (alerts.get(chatId) === alert) raiseAlert(chatId)
        }).catch((err: unknown) => ctx.log.error({ err, chatId }, 'a permission alert was not saved'))
      }),
    }
    alerts.set(chatId, alert)
  }

  return (chatId, isBlocked) => {
    const alert = alerts.get(chatId)
    if (isBlocked && !alert) scheduleAlert(chatId)
    if (isBlocked || !alert) return
    alert.cancelTimer()
    alerts.delete(chatId)
    if (alert.isRaised) chat.refresh(chatId)
  }
}
