import { query, service, Type, type Static } from '../../kernel/index.ts'
import { chatId } from './chat-actions.ts'
import { action } from './owner-api.ts'

export type AlertEvent = 'messages' | 'completed' | 'inputRequired' | 'goalBlocked' | 'errors' | 'offline'

export interface Alert {
  chatId: string
  event: AlertEvent
  /** A few words: "Needs your answer". */
  headline: string
  /** Plain text. Never a queued message. */
  text: string
}

export interface Notifications {
  /** Stores the alert in the caller's transaction, if the owner wants its event. It is sent later, from that row. */
  notify(alert: Alert): void
}

export const Notifications = service<Notifications>('notifications@1')

/** Answer `true` while something is about to try the chat again. The alert then stays quiet. */
export const RetryPending = query<{ chatId: string; event: 'errors' | 'offline' }, true>(
  'notifications.retry-pending@1',
)

/** How the latest delivery to one URL went. The URL is a secret, so it is named by its place and its scheme. */
const TargetStatus = Type.Object({
  target: Type.String(),
  ok: Type.Optional(Type.Boolean()),
  error: Type.Optional(Type.String()),
  at: Type.Optional(Type.Integer()),
})
export type TargetStatus = Static<typeof TargetStatus>

const Results = Type.Object({ results: Type.Array(TargetStatus) })

export const notificationActions = {
  'notifications.test': action('Sends a test alert to each URL now, and reports each result.', {}, Results),
  'notifications.status': action('The latest result of each URL.', {}, Results),
  'notifications.reportView': action(
    "Defers a chat's alerts while a page shows it, and discards those that the owner has seen there.",
    {
      chatId,
      /** Chosen by the page, and the same in each of its reports. */
      pageId: Type.String({ minLength: 1, maxLength: 80 }),
      isVisible: Type.Boolean(),
      /** The owner has just used the page, which showed the transcript up to this entry. */
      seenSeq: Type.Optional(Type.Integer({ minimum: 0 })),
    },
    /** Without a further report the view expires. `renewAfterMs` is absent if no further report is needed. */
    Type.Object({ renewAfterMs: Type.Optional(Type.Integer()) }),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof notificationActions> {}
}
