// Shows one notification for each chat, and withdraws it when the owner has dealt with it anywhere.
import type { PluginContext } from '../../../kernel/index.ts'
import { ChatDeleted, ChatPublished, NotificationChannels } from '../../contracts/index.ts'
import type { Chat, ChatSummary, Db, DetailedAlert, NotificationTarget, PushPayload } from '../../contracts/index.ts'
import type { PushStore } from './store.ts'

const WITHDRAWAL_TIMEOUT_MS = 30_000
const MAX_CHAT_TITLE_LENGTH = 80

interface ChannelDependencies {
  db: Db
  chat: Chat
  store: PushStore
  listTargets: () => NotificationTarget[]
  sendPayload: (endpoint: string, payload: PushPayload, signal: AbortSignal) => Promise<void>
}

export function addPushChannel(
  ctx: PluginContext,
  { db, chat, store, listTargets, sendPayload }: ChannelDependencies,
): void {
  /** Runs inside a transaction. A failed withdrawal is not retried, since it only leaves an outdated notification. */
  function withdrawNotification(chatId: string, endpoint: string): void {
    store.removeNotification(chatId, endpoint)
    db.afterCommit(() => {
      const signal = AbortSignal.any([ctx.signal, AbortSignal.timeout(WITHDRAWAL_TIMEOUT_MS)])
      sendPayload(endpoint, { tag: chatId }, signal).catch((err: unknown) =>
        ctx.log.debug({ err }, 'withdrawal failed'),
      )
    })
  }

  /** A request is outdated once it is answered, and any other notification once its chat is read. */
  function withdrawOutdated({ id: chatId, needsOwner, unread }: ChatSummary): void {
    for (const notification of store.listNotifications(chatId)) {
      const isCurrent = notification.needsOwner ? needsOwner : unread
      if (!isCurrent) db.transaction(() => withdrawNotification(chatId, notification.endpoint))
    }
  }

  async function showAlert(endpoint: string, alert: DetailedAlert, signal: AbortSignal): Promise<void> {
    const { chatId, chatTitle = '', event, headline, text } = alert
    const { needsOwner, unread } = chat.summary(chatId)
    if (event === 'inputRequired' && !needsOwner) return
    const title = `${headline}: ${chatTitle.slice(0, MAX_CHAT_TITLE_LENGTH).toWellFormed()}`
    await sendPayload(endpoint, { tag: chatId, title, body: text, path: `/chats/${chatId}` }, signal)
    // Nothing marks the end of an alert such as "Agent offline" in a chat that is read.
    if (!needsOwner && !unread) return
    // Not awaited, because a full disk would fail the delivery, and the outbox would then repeat it.
    db.writeWithRetry(() => {
      if (!chat.has(chatId)) return withdrawNotification(chatId, endpoint)
      store.saveNotification(chatId, endpoint, needsOwner)
      withdrawOutdated(chat.summary(chatId))
    }).catch((err: unknown) => ctx.log.warn({ err, chatId }, 'failed to record a push notification'))
  }

  ctx.add(NotificationChannels, {
    name: 'push',
    listTargets,
    async send(endpoint, { title, body, alerts }, signal) {
      if (alerts.length === 0) return sendPayload(endpoint, { tag: 'test', title, body, path: '/' }, signal)
      // The last of a chat's alerts is its latest, except that plain messages come after the others.
      const alertsByChatId = Map.groupBy(alerts, ({ chatId }) => chatId)
      for (const chatAlerts of alertsByChatId.values()) {
        await showAlert(endpoint, chatAlerts.findLast(({ event }) => event !== 'messages') ?? chatAlerts[0]!, signal)
      }
    },
  })
  ctx.on(ChatPublished, withdrawOutdated)
  ctx.on(ChatDeleted, ({ chatId }) => {
    for (const { endpoint } of store.listNotifications(chatId)) withdrawNotification(chatId, endpoint)
  })
}
