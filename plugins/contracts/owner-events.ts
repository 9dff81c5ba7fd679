import { Type } from '../../kernel/index.ts'
import type { KnownEvents } from './owner-api.ts'

/** `topic` is sent only to a client that names its topics. */
export type OwnerEvent = {
  [T in keyof KnownEvents]: { type: T; data: KnownEvents[T]; topic?: string }
}[keyof KnownEvents]

export interface PublishOptions {
  /** Only clients that subscribe to this topic receive the event. A chat's topic is `chat:<id>`. */
  topic?: string
  /** Also sends it to the topic `default`, which is the subscription of a client that names no topics. */
  isDefault?: boolean
}

export const EventTopics = Type.Array(Type.String({ minLength: 1, maxLength: 200 }), { maxItems: 64 })

/** A WebSocket frame, or the response to a long poll. */
export interface EventBatch {
  /** Pass it as `after` to receive the subsequent events. */
  cursor: number
  events: OwnerEvent[]
  /** The events since `after` are no longer buffered, so the client must reload its state. */
  reset?: true
  /** The socket's topics, in the frame that acknowledges a change of them. */
  topics?: string[]
}
