import { service, Type } from '../../kernel/index.ts'
import { action } from './owner-actions.ts'

/** Web Push, as a notification channel. Its provider adds `pushActions`. */
export const Push = service<object>('push@1')

/** The decrypted payload. A notification replaces the one with the same `tag`, and one without a `title` removes it. */
export interface PushPayload {
  tag: string
  title?: string
  body?: string
  /** The app's route that a tap opens. */
  path?: string
}

const endpoint = Type.String({ maxLength: 2048 })
const Key = Type.String({ pattern: '^[\\w-]+=*$', maxLength: 100 })

export const pushActions = {
  'push.getPublicKey': action(
    'Returns the VAPID key to subscribe with. The first call generates it.',
    {},
    Type.Object({ publicKey: Type.String() }),
  ),
  'push.subscribe': action(
    "Stores a browser's push subscription, until its credential is revoked. A paired device has one at a time.",
    {
      endpoint,
      keys: Type.Object({ p256dh: Key, auth: Key }),
      /** Part of a browser's own JSON for a subscription. The push service reports the expiry. */
      expirationTime: Type.Optional(Type.Union([Type.Number(), Type.Null()])),
    },
    Type.Object({}),
  ),
  'push.unsubscribe': action('Removes a push subscription, if it is stored.', { endpoint }, Type.Object({})),
  'push.getSubscription': action(
    'Returns whether a push subscription is stored.',
    { endpoint },
    Type.Object({ isSubscribed: Type.Boolean() }),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof pushActions> {}
}
