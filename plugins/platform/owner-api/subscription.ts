import type { BufferedEvent } from './event-buffers.ts'

/** The topic of events that are published without one. Every client subscribes to it. */
export const BROADCAST_TOPIC = ''
export const DEFAULT_TOPIC = 'default'

export interface Subscription {
  topics: ReadonlySet<string>
  matchesEvent(event: BufferedEvent): boolean
  /** Returns the JSON of an `OwnerEvent`. */
  serializeEvent(event: BufferedEvent): string
}

/** `namedTopics` is `undefined` for a client that names no topics. */
export function createSubscription(namedTopics: string[] | undefined): Subscription {
  const topics = new Set([BROADCAST_TOPIC, ...(namedTopics ?? [DEFAULT_TOPIC])])
  return {
    topics,
    matchesEvent: ({ bufferTopics }) => bufferTopics.some((topic) => topics.has(topic)),
    serializeEvent: ({ json, topic }) =>
      namedTopics && topic ? `{"topic":${JSON.stringify(topic)},${json.slice(1)}` : json,
  }
}

/** Returns the JSON of an `EventBatch`. Without `events`, it is a reset. */
export function serializeBatch(cursor: number, events: string[] | undefined, topics?: string[]): string {
  const fields = JSON.stringify({ cursor, reset: events ? undefined : true, topics })
  return `${fields.slice(0, -1)},"events":[${events?.join(',') ?? ''}]}`
}
