import type { Chat, Delivery, Goals, Queue } from '../../contracts/index.ts'

const STOP_REASON =
  'This chat was restored from a backup. Its agent may have done this work already: check the queue and the goal, then resume.'

interface RestoreDependencies {
  chat: Chat
  queue: Queue
  delivery: Delivery
  goals?: Goals
}

function hasPendingWork(chatId: string, { chat, delivery, goals }: Omit<RestoreDependencies, 'queue'>): boolean {
  const { activity, queued } = chat.summary(chatId)
  const { sent, unsent } = delivery.getBacklog(chatId)
  const hasMessages = queued + sent.length + unsent.length > 0
  return activity === 'working' || hasMessages || goals?.getGoal(chatId).status === 'active'
}

/** Stops each chat with pending work, because its agent may have completed that work after the backup was taken. */
export function stopRestoredChats({ chat, queue, delivery, goals }: RestoreDependencies): void {
  for (const chatId of chat.listIds()) {
    if (hasPendingWork(chatId, { chat, delivery, goals })) queue.stopChat(chatId, STOP_REASON)
  }
}
