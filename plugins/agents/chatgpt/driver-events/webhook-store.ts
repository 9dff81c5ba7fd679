// Adapts the stored subscriptions to the SDK's store interface.
import {
  EventsError,
  type WebhookSubscriptionRecord,
  type WebhookSubscriptionStore,
} from '@modelcontextprotocol/server/ext/events'
import { isBackchannelError } from '../../../../kernel/index.ts'
import type { Clock, Db } from '../../../contracts/index.ts'
import type { Subscriber, Subscription } from './store.ts'
import type { Subscriptions } from './subscriptions.ts'

export interface WebhookStore extends WebhookSubscriptionStore {
  /** Serves an already deleted `subscription` until `delete`, since the SDK terminates only what it finds in the store. */
  retainUntilDeleted(subscription: Subscription): void
}

/** The SDK derives a subscription's id from its principal, so two chats with one URL do not share a subscription. */
export const formatPrincipal = (subscriber: Subscriber): string => JSON.stringify(subscriber)
const parsePrincipal = (principal: string): Subscriber => JSON.parse(principal)

export const toEventsError = (error: unknown): unknown =>
  isBackchannelError(error) && error.kind === 'forbidden' ? new EventsError('forbidden', error.message) : error

export function createWebhookStore(
  subscriptions: Subscriptions,
  db: Db,
  clock: Clock,
  stopSignal: AbortSignal,
): WebhookStore {
  const retainedSubscriptions = new Map<string, Subscription>()

  const toRecord = ({ record, expiresAt }: Subscription): WebhookSubscriptionRecord => ({
    ...record,
    expiresAt: Date.now() + expiresAt - clock.now(),
  })

  return {
    retainUntilDeleted: (subscription) => void retainedSubscriptions.set(subscription.record.id, subscription),

    async get(id) {
      // The SDK's expiry timers outlive the plugin and its database.
      if (stopSignal.aborted) return undefined
      const subscription = retainedSubscriptions.get(id) ?? subscriptions.findById(id)
      return subscription && toRecord(subscription)
    },

    async put(record) {
      const expiresAt = clock.now() + record.expiresAt - Date.now()
      try {
        await db.write(() => subscriptions.saveSubscription({ ...parsePrincipal(record.principal), expiresAt, record }))
      } catch (error) {
        throw toEventsError(error)
      }
    },

    async delete(id) {
      if (retainedSubscriptions.delete(id)) return true
      return db.write(() => {
        const subscription = subscriptions.findById(id)
        if (!subscription) return false
        subscriptions.endSubscription(
          subscription.chatId,
          subscription.expiresAt <= clock.now() ? 'expired' : 'unsubscribed',
        )
        return true
      })
    },

    async *listByName() {
      yield* subscriptions.listAll().map(toRecord)
    },
  }
}
