import { isDeepStrictEqual } from 'node:util'
import { ConfigChanged, definePlugin, optional } from '../../../kernel/index.ts'
import {
  AgentInstructions,
  AgentTools,
  Backfill,
  Chat,
  ChatChanged,
  ChatDeleted,
  ChatProjects,
  ChatPublished,
  Clock,
  Conversations,
  Db,
  Delivery,
  Presence,
  Queue,
} from '../../contracts/index.ts'
import {
  IsBoundToken,
  ManagedHolds,
  Mcp,
  OwnerActions,
  OwnerApi,
  Projects,
  ToolExtensions,
} from '../../contracts/index.ts'
import { createOwnerActions } from './actions.ts'
import type { ChatDependencies } from './dependencies.ts'
import { isCurrentBoundToken } from './bound-tokens.ts'
import { sendCommand } from './commands.ts'
import { ChatConfig } from './config.ts'
import { createCallResolver } from './conversations.ts'
import { purgeDeletedChats, replayMissedDeletions } from './deletion.ts'
import { createChangeFeed } from './change-feed.ts'
import { addAttachmentUrls } from './attachments.ts'
import { savePendingStop } from './holds.ts'
import { unarchiveIfNeeded } from './metadata.ts'
import { createReservationExtension } from './reservations.ts'
import { createPresenceTracker } from './presence.ts'
import { STOP_HOLD } from './rules/holds.ts'
import { createChatServices } from './service.ts'
import { openStore } from './store/index.ts'
import { collectDetails, buildSummary } from './summary.ts'
import { createMessagingTools, createOpenTool } from './tools.ts'
import { createWaits } from './waits.ts'
import { RULES } from './prompts.ts'

export default definePlugin({
  name: 'chat',
  provides: {
    chat: Chat,
    chatProjects: ChatProjects,
    queue: Queue,
    conversations: Conversations,
    delivery: Delivery,
    presence: Presence,
    backfill: Backfill,
  },
  needs: { db: Db, clock: Clock, ownerApi: OwnerApi, mcp: optional(Mcp), projects: optional(Projects) },
  config: { at: 'agentChat', schema: ChatConfig },
  commands: [sendCommand],
  setup(ctx, { db, clock, ownerApi, mcp, projects }) {
    const store = openStore(db, ctx.kernel.home)
    const feed = createChangeFeed(
      ctx,
      db,
      (chatId, { stateChanged, queueChanged, detailsChanged, messages, receipts }) => {
        if (!store.chats.has(chatId)) return
        const chat = buildSummary(dependencies, store.chats.getOverview(chatId))
        const queue = queueChanged ? store.queue.listPreviews(chatId) : undefined
        const details = detailsChanged ? collectDetails(dependencies, chatId) : undefined
        ownerApi.publish(
          'chat.changed',
          {
            chat,
            messages: addAttachmentUrls(dependencies, messages),
            receipts,
            queue,
            details,
          },
          { topic: `chat:${chatId}`, isDefault: true },
        )
        ownerApi.publish('chat.summaryChanged', { chat }, { topic: 'chats' })
        unarchiveIfNeeded(dependencies, chat)
        if (stateChanged) ctx.call(ChatChanged, chat)
        ctx.call(ChatPublished, chat)
      },
    )
    const sharedDependencies = { ctx, db, clock, ownerApi, mcp, projects, store, feed }
    const dependencies: ChatDependencies = {
      ...sharedDependencies,
      presence: createPresenceTracker(sharedDependencies),
      waits: createWaits(sharedDependencies),
    }
    ctx.on(ChatDeleted, ({ chatId }) => db.afterCommit(() => ownerApi.publish('chat.deleted', { chatId })))

    const callResolver = createCallResolver(dependencies)
    const tools = createMessagingTools(dependencies, callResolver.getChatId)
    ctx.add(AgentInstructions, RULES)
    ctx.add(AgentTools, createOpenTool(dependencies, callResolver.getChatId), ...tools)
    ctx.add(ToolExtensions, createReservationExtension(dependencies), callResolver.createExtension(tools))
    ctx.on(IsBoundToken, ({ token }) => isCurrentBoundToken(dependencies, token) || undefined)
    ctx.add(ManagedHolds, STOP_HOLD.name)
    ctx.add(OwnerActions, ...createOwnerActions(dependencies))

    let appliedConfig: ChatConfig | undefined
    function watchPresence(): void {
      if (isDeepStrictEqual(ctx.config, appliedConfig)) return
      appliedConfig = ctx.config
      for (const chat of store.chats.listOverviews()) dependencies.presence.watch(chat)
    }
    ctx.onReady(watchPresence)
    ctx.onReady(() => store.pendingStops.list().forEach((chatId) => savePendingStop(dependencies, chatId)))
    ctx.onReady(() => replayMissedDeletions(dependencies))
    ctx.onReady(() => void purgeDeletedChats(dependencies))
    ctx.on(ConfigChanged, watchPresence)
    return createChatServices(dependencies, callResolver)
  },
})
