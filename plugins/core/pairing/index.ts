import { definePlugin } from '../../../kernel/index.ts'
import {
  AgentTools,
  Chat,
  ChatDeleted,
  ChatDetails,
  ChatStopped,
  Clock,
  Conversations,
  Db,
  DriverRegistry,
  implement,
  PairingChanged,
  Queue,
} from '../../contracts/index.ts'
import { ConnectAgent, OwnerActions, Pairing, pairingActions, type Invitation } from '../../contracts/index.ts'
import {
  createChallengePrompt,
  getHandoffPrompt,
  getPairing,
  pairCurrentConversation,
  recordConversationStart,
  renewPairing,
  startPairing,
  updatePairing,
} from './links.ts'
import { openPendingHandoffs } from './pending-handoffs.ts'
import { migrations, openLinkStore } from './store.ts'
import { openTokenStore } from './tokens.ts'
import { createContinueTool, createVerifyTool } from './tools.ts'
import { buildInvitationPrompt } from './prompts.ts'

export default definePlugin({
  name: 'pairing',
  provides: Pairing,
  needs: {
    db: Db,
    clock: Clock,
    chat: Chat,
    queue: Queue,
    conversations: Conversations,
    driverRegistry: DriverRegistry,
  },
  setup(ctx, { db, clock, chat, queue, conversations, driverRegistry }) {
    db.migrate(ctx.name, migrations)
    const tokens = openTokenStore(db)
    const links = openLinkStore(db)
    const pendingHandoffs = openPendingHandoffs(db)
    const dependencies = { ctx, db, clock, chat, queue, conversations, driverRegistry, tokens, links, pendingHandoffs }

    function createInvitation(chatId: string): Invitation {
      const continuationToken = tokens.issue(chat.summary(chatId).id)
      chat.refresh(chatId)
      return {
        continuationToken,
        prompt: buildInvitationPrompt(continuationToken),
        invitationId: tokens.getUnusedId(chatId),
      }
    }

    function removePairing(chatId: string): object {
      links.remove(chat.summary(chatId).id)
      chat.refresh(chatId)
      ctx.call(PairingChanged, { chatId })
      return {}
    }

    ctx.add(AgentTools, createContinueTool(dependencies), createVerifyTool(dependencies))
    ctx.add(ChatDetails, { name: 'pairing', of: (chatId) => getPairing(dependencies, chatId) ?? null })
    ctx.add(ChatDetails, { name: 'invitationId', of: (chatId) => tokens.getUnusedId(chatId) ?? null })
    ctx.add(
      OwnerActions,
      ...implement(pairingActions, {
        'chat.handoff': ({ chatId }) => db.write(() => createInvitation(chatId)),
        'pairing.start': ({ chatId, address, ...choice }) =>
          db.write(() => {
            const link = startPairing(dependencies, chatId, choice, address)
            if (chat.summary(chatId).stopped) queue.assignWork(chatId)
            return link
          }),
        'pairing.update': ({ chatId, ...choice }) => db.write(() => updatePairing(dependencies, chatId, choice)),
        'pairing.remove': ({ chatId }) => db.write(() => removePairing(chatId)),
      }),
    )
    ctx.on(ConnectAgent, ({ chatId, agent, ...choice }) => {
      if (!agent) return createInvitation(chatId)
      startPairing(dependencies, chatId, { agent, ...choice })
      return {}
    })
    ctx.on(ChatStopped, ({ chatId }) => tokens.recordStop(chatId))
    ctx.on(ChatDeleted, ({ chatId }) => [tokens, links, pendingHandoffs].forEach((store) => store.remove(chatId)))
    return {
      createInvitation,
      getPairing: (chatId) => getPairing(dependencies, chatId),
      listPairedChatIds: links.listChatIds,
      createChallengePrompt: (chatId) => db.transaction(() => createChallengePrompt(dependencies, chatId)),
      getHandoffPrompt: (chatId, isNewConversation) =>
        db.transaction(() => getHandoffPrompt(dependencies, chatId, isNewConversation)),
      recordConversationStart: (chatId, linkId, address) =>
        db.transaction(() => recordConversationStart(dependencies, chatId, linkId, address)),
      setAccess: (chatId, access) =>
        void db.transaction(() => updatePairing(dependencies, chatId, { ...getPairing(dependencies, chatId), access })),
      setModel: (chatId, model) =>
        void db.transaction(() => updatePairing(dependencies, chatId, { ...getPairing(dependencies, chatId), model })),
      pairCurrentConversation: (chatId, link) =>
        db.transaction(() => pairCurrentConversation(dependencies, chatId, link)),
      removePairing: (chatId) => void db.transaction(() => removePairing(chatId)),
      renewPairing: (chatId, choice) => db.transaction(() => renewPairing(dependencies, chatId, choice)),
    }
  },
})
