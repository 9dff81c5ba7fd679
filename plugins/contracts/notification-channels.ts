import { collection, findInvalidField } from '../../kernel/index.ts'
import type { Alert } from './notifications.ts'

export interface DetailedAlert extends Alert {
  chatTitle?: string
  /** A link to the chat. Present if `publicUrl` is configured. */
  url?: string
}

/** One batch of alerts. `title` and `body` are plain text, of at most 1,000 characters together. */
export interface NotificationMessage {
  /** A fixed phrase, such as "Done". It never contains chat content. */
  title: string
  body: string
  /** For a channel that does its own formatting. Empty in a test message. */
  alerts: DetailedAlert[]
}

/** One recipient, such as a URL or a device. Each has its own queue, retries and status. */
export interface NotificationTarget {
  /** Unique in its channel, and stable across restarts. It may be a secret: only its digest is stored. */
  id: string
  /** Shown in Settings and in the log. */
  name: string
}

export interface NotificationChannel {
  /** Stored with each pending delivery. */
  name: string
  /** Returns the current targets. The pending deliveries of a target that is no longer listed are discarded. */
  listTargets(): NotificationTarget[]
  /**
   * Rejects to have the delivery retried. The error's message is shown and logged, so it must not contain a secret.
   * `signal` aborts after `timeoutMs`, and when the service stops.
   */
  send(targetId: string, message: NotificationMessage, signal: AbortSignal): Promise<void>
  /** Default: 30,000. */
  timeoutMs?: number
}

export const NotificationChannels = collection<NotificationChannel>('notifications.channels@1', 'name', (channel) =>
  findInvalidField(channel, { name: 'string', listTargets: 'function', send: 'function' }),
)
