import { service, Type } from '../../kernel/index.ts'
import { chatId } from './chat-actions.ts'
import { action } from './owner-actions.ts'

/** A conversation's MCP Events subscription, through which a webhook wakes it. It omits the URL's path and the secret. */
export interface EventSubscription {
  /** The host that receives the webhook. */
  host: string
  /** Moves with each refresh by the subscriber. */
  expiresAt: number
}

export interface EventSubscriptions {
  findSubscription(chatId: string): EventSubscription | undefined
}

export const EventSubscriptions = service<EventSubscriptions>('event-subscriptions@1')

export const subscriptionActions = {
  'subscription.createPrompt': action(
    "Returns a prompt that asks the chat's conversation to subscribe to wake events. Reverses the refusal of `subscription.end`.",
    { chatId },
    Type.Object({ prompt: Type.String() }),
  ),
  'subscription.end': action(
    "Ends the chat's event subscription, if it has one, and refuses its renewal until `subscription.createPrompt`.",
    { chatId },
    Type.Object({}),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof subscriptionActions> {}
}

declare module './chat.ts' {
  interface KnownDetails {
    subscription?: EventSubscription
  }
}
