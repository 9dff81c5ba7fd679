import { definePlugin } from '../../../kernel/index.ts'
import { Chat, ChatDeleted, Clock, Db, Http, OwnerActions } from '../../contracts/index.ts'
import { NotificationChannels, Notifications, type Alert, type DetailedAlert } from '../../contracts/index.ts'
import { truncateText } from '../../lib/plain-text.ts'
import { createNotificationActions } from './actions.ts'
import { createAppriseChannel } from './apprise/channel.ts'
import { appriseCheck } from './apprise/check.ts'
import { createBatchScheduler } from './batching.ts'
import { listTargets } from './channels.ts'
import { NotificationsConfig } from './config.ts'
import { MAX_TEXT_LENGTH } from './format.ts'
import { watchOfflineAgents } from './offline.ts'
import { createOutbox } from './outbox.ts'
import { openStore, UNKNOWN_CHAT } from './store.ts'
import { registerTriggers } from './triggers.ts'
import { createViewTracker } from './views.ts'

export default definePlugin({
  name: 'notifications',
  provides: Notifications,
  needs: { db: Db, clock: Clock, http: Http, chat: Chat },
  config: { at: 'agentChat.notifications', schema: NotificationsConfig },
  checks: [appriseCheck],
  setup(ctx, { db, clock, http, chat }) {
    const store = openStore(db)
    // Pending alerts in a restored backup may have been sent since the backup was made.
    db.afterRestore(ctx.name, store.removeAllAlerts)

    function addChatDetails(alert: Alert): DetailedAlert {
      if (alert.chatId === UNKNOWN_CHAT) return alert
      const publicUrl = http.getPublicUrl()
      const url = publicUrl && `${publicUrl}/chats/${alert.chatId}`
      return { ...alert, chatTitle: chat.summary(alert.chatId).title, url }
    }

    const outbox = createOutbox(ctx, { db, clock, store, addChatDetails })
    const viewTracker = createViewTracker(clock, () => scheduleBatch())
    ctx.onStop(viewTracker.cancelTimers)
    const listDueChatIds = (): string[] => store.listPendingChatIds().filter((chatId) => !viewTracker.isInView(chatId))
    const scheduleBatch = createBatchScheduler(ctx, clock, outbox, listDueChatIds)

    // Until every plugin is set up, a channel may still be added.
    let isReady = false
    ctx.onReady(() => (isReady = true))

    function notify({ chatId, event, headline, text, key }: Alert): void {
      if (!ctx.config.events[event] || (isReady && listTargets(ctx).length === 0)) return
      const shortText = truncateText(text.trim(), MAX_TEXT_LENGTH) || headline
      store.addAlert({ chatId, event, headline, text: shortText, key }, chat.summary(chatId).lastSeq)
      if (isReady) db.afterCommit(scheduleBatch)
    }

    registerTriggers(ctx, { chat, store, notify })
    watchOfflineAgents(ctx, { db, clock, chat, store, notify })
    ctx.on(ChatDeleted, ({ chatId }) => store.removeChat(chatId))
    ctx.add(OwnerActions, ...createNotificationActions(ctx, { db, store, outbox, viewTracker }))
    ctx.add(NotificationChannels, createAppriseChannel(ctx))
    return { notify, withdrawAlert: store.removeAlert }
  },
})
