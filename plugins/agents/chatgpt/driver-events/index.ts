import { BackchannelError, definePlugin } from '../../../../kernel/index.ts'
import {
  AgentTokenRotated,
  Chat,
  ChatChanged,
  ChatDeleted,
  ChatDetails,
  Clock,
  ClockJumped,
  Conversations,
  Db,
  DriverRegistry,
  Drivers,
  EventSubscriptions,
  implement,
  Mcp,
  McpExtensions,
  OwnerActions,
  Pairing,
  PairingChanged,
  subscriptionActions,
  type EventSubscription,
} from '../../../contracts/index.ts'
import { EventsConfig } from './config.ts'
import { createDriver } from './driver.ts'
import { buildSubscribePrompt } from './prompts.ts'
import { createSubscriptions } from './subscriptions.ts'
import type { Webhooks } from './webhooks.ts'

/** ChatGPT may read the extension's final id or the key of its draft. */
const CAPABILITIES = { extensions: { 'io.modelcontextprotocol/events': {} }, events: {} }

export default definePlugin({
  name: 'driver-events',
  provides: EventSubscriptions,
  needs: {
    db: Db,
    clock: Clock,
    mcp: Mcp,
    chat: Chat,
    conversations: Conversations,
    pairing: Pairing,
    driverRegistry: DriverRegistry,
  },
  config: { at: 'agentChat.automation', schema: EventsConfig },
  setup(ctx, needs) {
    const { db, chat, conversations, pairing, driverRegistry } = needs
    const subscriptions = createSubscriptions(ctx, needs, (subscription, message) => {
      loadWebhooks()
        .then((webhooks) => webhooks.sendTermination(subscription, message))
        .catch((err: unknown) => ctx.log.warn({ err, chatId: subscription.chatId }, 'failed to send a termination'))
    })

    let loadingWebhooks: Promise<Webhooks> | undefined
    function loadWebhooks(): Promise<Webhooks> {
      loadingWebhooks ??= import('./webhooks.ts').then(({ createWebhooks }) =>
        createWebhooks(ctx, needs, subscriptions),
      )
      return loadingWebhooks
    }

    function findSubscription(chatId: string): EventSubscription | undefined {
      const subscription = subscriptions.findValid(chatId)
      return subscription && { host: new URL(subscription.record.url).host, expiresAt: subscription.expiresAt }
    }

    function createPrompt(chatId: string): { prompt: string } {
      const link = pairing.getPairing(chat.summary(chatId).id)
      const isStartedAgent = link && link.state !== 'lapsed' && driverRegistry.findAgent(link.agent)?.offer.isBound
      if (isStartedAgent || !conversations.hasConversation(chatId)) {
        const message = 'This chat has no ChatGPT conversation that could subscribe. Bring one into the chat first.'
        throw new BackchannelError('conflict', 'no_conversation', message)
      }
      subscriptions.allowRenewal(chatId)
      return { prompt: buildSubscribePrompt(conversations.issueHandle(chatId)) }
    }

    ctx.add(McpExtensions, {
      namespace: 'events',
      capabilities: CAPABILITIES,
      load: async () => (await loadWebhooks()).extension,
    })
    ctx.add(Drivers, createDriver(subscriptions, loadWebhooks))
    ctx.add(ChatDetails, { name: 'subscription', of: findSubscription })
    ctx.add(
      OwnerActions,
      ...implement(subscriptionActions, {
        'subscription.createPrompt': ({ chatId }) => db.write(() => createPrompt(chatId)),
        async 'subscription.end'({ chatId }) {
          await db.write(() => subscriptions.endSubscription(chat.summary(chatId).id, 'owner'))
          return {}
        },
      }),
    )
    ctx.on(ChatChanged, ({ id }) => subscriptions.revalidate(id))
    ctx.on(PairingChanged, ({ chatId }) => subscriptions.revalidate(chatId))
    ctx.on(ChatDeleted, ({ chatId }) => subscriptions.endSubscription(chatId, 'deleted'))
    ctx.on(AgentTokenRotated, subscriptions.revalidateAll)
    ctx.on(ClockJumped, subscriptions.revalidateAll)
    ctx.onReady(subscriptions.revalidateAll)
    return { findSubscription }
  },
})
