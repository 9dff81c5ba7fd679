const MAX_TOPIC_EVENTS = 2048
const MAX_TOPIC_CHARACTERS = 2_000_000
const MAX_TOTAL_CHARACTERS = 8_000_000
const MAX_TOPICS = 256

export interface BufferedEvent {
  cursor: number
  /** The JSON of `{ type, data }`. */
  json: string
  topic?: string
  /** The topics whose buffers store it. */
  bufferTopics: string[]
}

interface TopicBuffer {
  events: BufferedEvent[]
  characterCount: number
  /** No event after this cursor has been evicted. */
  evictedCursor: number
}

export interface EventBuffers {
  append(event: BufferedEvent): void
  /** Returns the events of `topics` after `afterCursor` in order, or `undefined` if one may have been evicted. */
  readAfter(afterCursor: number, topics: Iterable<string>): BufferedEvent[] | undefined
}

/** Keeps a bounded buffer for each topic, so that a busy topic evicts only its own events. */
export function createEventBuffers(initialCursor: number): EventBuffers {
  /** Least recently written first. */
  const buffers = new Map<string, TopicBuffer>()
  let totalCharacterCount = 0
  /** The `evictedCursor` of every topic that has no buffer. */
  let droppedCursor = initialCursor

  function evictOldestEvent(buffer: TopicBuffer): void {
    const { cursor, json } = buffer.events.shift()!
    buffer.evictedCursor = cursor
    buffer.characterCount -= json.length
    totalCharacterCount -= json.length
  }

  function dropOldestBuffer(): void {
    const [topic, buffer] = buffers.entries().next().value!
    buffers.delete(topic)
    totalCharacterCount -= buffer.characterCount
    droppedCursor = Math.max(droppedCursor, buffer.events.at(-1)?.cursor ?? buffer.evictedCursor)
  }

  function appendToTopic(topic: string, event: BufferedEvent): void {
    const buffer = buffers.get(topic) ?? { events: [], characterCount: 0, evictedCursor: droppedCursor }
    buffers.delete(topic)
    buffers.set(topic, buffer)
    buffer.events.push(event)
    buffer.characterCount += event.json.length
    totalCharacterCount += event.json.length
    while (
      buffer.events.length > MAX_TOPIC_EVENTS ||
      (buffer.events.length > 1 && buffer.characterCount > MAX_TOPIC_CHARACTERS)
    ) {
      evictOldestEvent(buffer)
    }
  }

  return {
    append(event) {
      for (const topic of event.bufferTopics) appendToTopic(topic, event)
      while (buffers.size > MAX_TOPICS) dropOldestBuffer()
      while (totalCharacterCount > MAX_TOTAL_CHARACTERS) {
        evictOldestEvent(buffers.values().reduce((a, b) => (b.characterCount > a.characterCount ? b : a)))
      }
    },

    readAfter(afterCursor, topics) {
      const events = new Set<BufferedEvent>()
      for (const topic of topics) {
        const { evictedCursor = droppedCursor, events: topicEvents = [] } = buffers.get(topic) ?? {}
        if (afterCursor < evictedCursor) return undefined
        const startIndex = topicEvents.findLastIndex(({ cursor }) => cursor <= afterCursor) + 1
        for (const event of topicEvents.slice(startIndex)) events.add(event)
      }
      return [...events].sort((a, b) => a.cursor - b.cursor)
    },
  }
}
