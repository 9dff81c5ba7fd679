import type { WebSocket } from 'ws'
import { assertValid, Type } from '../../../kernel/index.ts'
import { EventTopics } from '../../contracts/index.ts'
import type { EventLog } from './event-log.ts'
import { createSubscription, serializeBatch } from './subscription.ts'

/** Below the common proxy idle timeout of 60 s. */
const PING_INTERVAL_MS = 25_000
const MAX_BACKLOG_BYTES = 16 * 1024 * 1024
/** Approximates the memory of a queued write beyond its payload, which dominates for small frames. */
const FRAME_OVERHEAD_BYTES = 512
const INVALID_FRAME_CLOSE_CODE = 4400

const TopicsFrame = Type.Object({ topics: EventTopics, after: Type.Optional(Type.Integer()) })

/** Sends an authenticated socket the events of its topics after `after`, and applies its changes of topics. */
export function streamEvents(
  socket: WebSocket,
  events: EventLog,
  { after = events.getCursor(), topics }: { after?: number; topics?: string[] },
  rewriteFrame: (json: string) => string,
): void {
  let subscription = createSubscription(topics)
  let queuedFrameCount = 0

  function sendBatch(serializedEvents: string[] | undefined, acknowledgedTopics?: string[]): void {
    // Bounds the memory that a stalled client uses. It can reconnect and resume from its cursor.
    if (socket.bufferedAmount + queuedFrameCount * FRAME_OVERHEAD_BYTES > MAX_BACKLOG_BYTES) return socket.terminate()
    // The callback of a completed write is deferred too, so only frames behind a backlog are counted.
    const increment = socket.bufferedAmount > 0 ? 1 : 0
    queuedFrameCount += increment
    socket.send(rewriteFrame(serializeBatch(events.getCursor(), serializedEvents, acknowledgedTopics)), () => {
      queuedFrameCount -= increment
    })
  }

  function changeTopics(rawFrame: Buffer): void {
    // Any other frame, such as a client's own keep-alive, is ignored.
    if (!rawFrame.includes('"topics"')) return
    const frame: unknown = JSON.parse(rawFrame.toString())
    assertValid(TopicsFrame, frame)
    const previousSubscription = subscription
    subscription = createSubscription(frame.topics)
    const missedEvents = events
      .readAfter(frame.after ?? events.getCursor(), subscription.topics.difference(previousSubscription.topics))
      ?.filter((event) => !previousSubscription.matchesEvent(event))
    sendBatch(missedEvents?.map(subscription.serializeEvent), frame.topics)
  }

  const pingTimer = setInterval(() => socket.ping(), PING_INTERVAL_MS).unref()
  const unsubscribe = events.subscribe((event) => {
    if (subscription.matchesEvent(event)) sendBatch([subscription.serializeEvent(event)])
  })
  socket.once('close', unsubscribe).once('close', () => clearInterval(pingTimer))
  socket.on('message', (rawFrame: Buffer) => {
    try {
      changeTopics(rawFrame)
    } catch {
      socket.close(INVALID_FRAME_CLOSE_CODE, 'A later frame must be {"topics": [...], "after": <cursor>}.')
    }
  })
  sendBatch(events.readAfter(after, subscription.topics)?.map(subscription.serializeEvent))
}
