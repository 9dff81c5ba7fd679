import type { Clock, EventBatch, OwnerApi } from '../../contracts/index.ts'
import { createEventBuffers, type BufferedEvent, type EventBuffers } from './event-buffers.ts'
import { BROADCAST_TOPIC, createSubscription, DEFAULT_TOPIC, serializeBatch } from './subscription.ts'

const POLL_TIMEOUT_MS = 25_000

type EventListener = (event: BufferedEvent) => void

export interface EventLog extends Pick<OwnerApi, 'publish'>, Pick<EventBuffers, 'readAfter'> {
  getCursor(): number
  /** Calls `listener` with each event, until the returned function is called. */
  subscribe(listener: EventListener): () => void
  poll(afterCursor: number, topics?: string[]): Promise<EventBatch>
  resolvePendingPolls(): void
}

/** Numbers the events of all topics in one sequence, so that a client can resume from a single cursor. */
export function createEventLog(clock: Clock): EventLog {
  const listeners = new Set<EventListener>()
  const pendingPolls = new Set<() => void>()
  // Starting from the current time makes a cursor from an earlier process fall outside the buffered range.
  let cursor = Date.now() * 1000
  const buffers = createEventBuffers(cursor)

  const readAfter: EventLog['readAfter'] = (afterCursor, topics) =>
    afterCursor > cursor ? undefined : buffers.readAfter(afterCursor, topics)

  function subscribe(listener: EventListener): () => void {
    listeners.add(listener)
    return () => listeners.delete(listener)
  }

  async function poll(afterCursor: number, topics?: string[]): Promise<EventBatch> {
    const subscription = createSubscription(topics)
    const createBatch = (events: BufferedEvent[] | undefined): EventBatch =>
      JSON.parse(serializeBatch(cursor, events?.map(subscription.serializeEvent)))
    const missedEvents = readAfter(afterCursor, subscription.topics)
    if (missedEvents?.length !== 0) return createBatch(missedEvents)
    return new Promise((resolve) => {
      const cancelTimer = clock.after(POLL_TIMEOUT_MS, () => resolvePoll())
      const unsubscribe = subscribe((event) => subscription.matchesEvent(event) && resolvePoll([event]))
      function resolvePoll(events: BufferedEvent[] = []): void {
        pendingPolls.delete(resolvePoll)
        cancelTimer()
        unsubscribe()
        resolve(createBatch(events))
      }
      pendingPolls.add(resolvePoll)
    })
  }

  return {
    readAfter,
    subscribe,
    poll,
    getCursor: () => cursor,
    resolvePendingPolls: () => pendingPolls.forEach((resolvePoll) => resolvePoll()),

    publish(type, data, { topic = BROADCAST_TOPIC, isDefault } = {}) {
      const json = JSON.stringify({ type, data })
      const event = { cursor: ++cursor, json, topic, bufferTopics: isDefault ? [topic, DEFAULT_TOPIC] : [topic] }
      buffers.append(event)
      for (const listener of listeners) listener(event)
    },
  }
}
