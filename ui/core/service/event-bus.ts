import type { KnownEvents } from '../../../plugins/contracts/index.ts'

/** `reset` means that events were missed, so all displayed state must be reloaded. */
type AppEvents = KnownEvents & { reset: undefined; connected: undefined; topicsChanged: undefined }

/** The topic of a listener that names none, where the event type is always published on a topic. */
const IMPLIED_TOPICS: Record<string, string> = { 'chat.changed': 'default', 'chat.summaryChanged': 'chats' }

const eventBus = new EventTarget()
const topicListeners = new Set<{ topic: string }>()

/** Returns the topics that have a listener, which are those to which the transport subscribes. */
export const listTopics = (): string[] => [...new Set(Array.from(topicListeners, ({ topic }) => topic))].sort()

export const emitEvent = (type: string, data?: unknown, topic?: string): boolean =>
  eventBus.dispatchEvent(new CustomEvent(type, { detail: { data, topic } }))

/** With `topic`, the app subscribes to it until the returned function is called, and `listener` gets only its events. */
export function onEvent<Type extends keyof AppEvents>(
  type: Type,
  listener: (data: AppEvents[Type]) => void,
  { topic = IMPLIED_TOPICS[type] }: { topic?: string } = {},
): () => void {
  function handleEvent(event: Event): void {
    const { detail } = event as CustomEvent
    if (!topic || topic === 'default' || topic === detail.topic) listener(detail.data)
  }
  eventBus.addEventListener(type, handleEvent)
  const releaseTopic = topic ? retainTopic(topic) : undefined
  return () => {
    eventBus.removeEventListener(type, handleEvent)
    releaseTopic?.()
  }
}

function retainTopic(topic: string): () => void {
  const topicListener = { topic }
  // Deferred, so that a switch between chats is a single change.
  const reportChange = (): void => queueMicrotask(() => emitEvent('topicsChanged'))
  topicListeners.add(topicListener)
  reportChange()
  return () => {
    topicListeners.delete(topicListener)
    reportChange()
  }
}
