import type { Db } from '../../../contracts/index.ts'
import { createChatStore, type ChatStore } from './chats.ts'
import { createConversationStore, type ConversationStore } from './conversations.ts'
import { createMissedDeletionStore, type MissedDeletionStore } from './missed-deletions.ts'
import { createInboxStore, type InboxStore } from './inbox.ts'
import { createMessageStore, type MessageStore } from './messages.ts'
import { migrations } from './migrations.ts'
import { openPendingStops, type PendingStops } from './pending-stops.ts'
import { createQueueStore, type QueueStore } from './queue.ts'
import { createPendingDeletionStore, type PendingDeletionStore } from './pending-deletions.ts'
import { createSourceStore, type SourceStore } from './sources.ts'

export interface Store {
  chats: ChatStore
  conversations: ConversationStore
  messages: MessageStore
  inbox: InboxStore
  queue: QueueStore
  pendingStops: PendingStops
  pendingDeletions: PendingDeletionStore
  missedDeletions: MissedDeletionStore
  sources: SourceStore
}

export function openStore(db: Db, dataDirectory: string): Store {
  db.migrate('chat', migrations)
  const pendingStops = openPendingStops(dataDirectory)
  return {
    pendingStops,
    chats: createChatStore(db, pendingStops),
    conversations: createConversationStore(db),
    messages: createMessageStore(db),
    inbox: createInboxStore(db),
    queue: createQueueStore(db),
    pendingDeletions: createPendingDeletionStore(db),
    missedDeletions: createMissedDeletionStore(db),
    sources: createSourceStore(db),
  }
}
