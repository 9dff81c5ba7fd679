// The SDK's Events extension, imported on first use. It verifies URLs, rotates secrets and signs each request.
import { randomUUID } from 'node:crypto'
import { fromJsonSchema, type ServerExtension } from '@modelcontextprotocol/server'
import { EventsError, EventsExtension, type WebhookSender } from '@modelcontextprotocol/server/ext/events'
import type { PluginContext } from '../../../../kernel/index.ts'
import type { Clock, Conversations, Db } from '../../../contracts/index.ts'
import { createAuthorizer } from './authorization.ts'
import type { EventsConfig } from './config.ts'
import type { SendResult } from './outcomes.ts'
import { EVENT_DESCRIPTION, EVENT_NAME, HANDLE_DESCRIPTION } from './prompts.ts'
import { sendWebhook, WEBHOOK_ID_HEADER } from './sender.ts'
import type { Subscription } from './store.ts'
import type { Subscriptions } from './subscriptions.ts'
import { createWebhookStore } from './webhook-store.ts'

const MAX_TTL_MS = 7 * 24 * 3600_000

export interface Webhooks {
  extension: ServerExtension
  /** Makes one attempt. Resolves with `undefined`, having sent nothing, if `subscription` has ended. */
  sendEvent(subscription: Subscription, prompt: string, signal: AbortSignal): Promise<SendResult | undefined>
  /** Tells the receiver of an ended `subscription` to stop refreshing it. */
  sendTermination(subscription: Subscription, message: string): Promise<void>
}

export function createWebhooks(
  ctx: PluginContext<EventsConfig>,
  { db, clock, conversations }: { db: Db; clock: Clock; conversations: Conversations },
  subscriptions: Subscriptions,
): Webhooks {
  const webhookStore = createWebhookStore(subscriptions, db, clock, ctx.signal)
  const authorizer = createAuthorizer(conversations, subscriptions)
  /** The events in flight, by webhook id. The SDK does not return a delivery's result, so the sender records it. */
  const deliveries = new Map<string, { signal: AbortSignal; result?: SendResult }>()

  const webhookSender: WebhookSender = async (request) => {
    const delivery = deliveries.get(request.headers[WEBHOOK_ID_HEADER]!)
    const signal = AbortSignal.any([request.signal, delivery?.signal ?? ctx.signal])
    const result = await sendWebhook({ ...request, signal })
    if (delivery) delivery.result = result
    return result.outcome
  }

  const events = new EventsExtension({
    webhookTtlMs: MAX_TTL_MS,
    webhookSender,
    webhookStore,
    // Automation decides on retries, from the outcome of each wake.
    webhookRetryDelaysMs: [],
    trustedOrigins: ctx.config.trustedWebhookOrigins,
    getPrincipal: authorizer.getPrincipal,
    onerror: ({ message }) => ctx.log.warn(`MCP Events: ${message}`),
  })
  const wakeEvent = events.registerEvent(EVENT_NAME, {
    description: EVENT_DESCRIPTION,
    inputSchema: fromJsonSchema({
      type: 'object',
      properties: { handle: { type: 'string', maxLength: 200, description: HANDLE_DESCRIPTION } },
      additionalProperties: false,
    }),
    payloadSchema: fromJsonSchema({ type: 'object', properties: { prompt: { type: 'string' } }, required: ['prompt'] }),
    emitOnly: true,
    replay: false,
    delivery: { poll: false, push: false },
  })

  return {
    extension: authorizer.protectExtension(events),

    async sendEvent({ record }, prompt, signal) {
      const eventId = randomUUID()
      const webhookId = `msg_${eventId}`
      const timestamp = new Date(clock.now()).toISOString()
      const body = JSON.stringify({ eventId, name: EVENT_NAME, timestamp, data: { prompt }, cursor: null })
      deliveries.set(webhookId, { signal })
      try {
        // Unlike `emit`, this addresses one subscription, and resolves when the attempt has ended.
        await events.redeliver({
          subscriptionId: record.id,
          createdAt: record.createdAt,
          webhookId,
          body,
          attempts: 1,
          delayMs: 0,
        })
        return deliveries.get(webhookId)!.result
      } finally {
        deliveries.delete(webhookId)
      }
    },

    sendTermination(subscription, message) {
      webhookStore.retainUntilDeleted(subscription)
      return wakeEvent.terminate(new EventsError('forbidden', message), { subscriptionId: subscription.record.id })
    },
  }
}
