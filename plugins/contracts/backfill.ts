import { query, service } from '../../kernel/index.ts'
import type { Message } from './chat-messages.ts'
import type { ToolCall } from './agent-tools.ts'

export interface BackfillChat {
  /** Unique among chats. Only its digest is stored. */
  sourceKey: string
  title?: string
  agent?: string
  project?: string
  listState?: 'pinned' | 'archived'
  createdAt: number
  lastSeenAt?: number
}

export interface BackfillContent extends Pick<Message, 'id' | 'text'> {
  attachmentIds?: string[]
}

/** An owner message without a `receipt` counts as acknowledged. `isUnread` means that the owner has not read it. */
export type BackfillMessage = BackfillContent &
  Pick<Message, 'role' | 'at' | 'label' | 'receipt'> & { isUnread?: boolean }

/** Writes history that originated elsewhere, without calling `MessageAdded` or releasing a queued message. */
export interface Backfill {
  createChat(chat: BackfillChat): string
  findChatId(sourceKey: string): string | undefined
  /** Whether the chat that was created with `sourceKey` has been deleted, and not created again. */
  isChatDeleted(sourceKey: string): boolean
  appendMessage(chatId: string, message: BackfillMessage): Message
  /** Applies a later release or acknowledgement of a backfilled owner message. Returns the entry if it appends one. */
  syncMessage(chatId: string, message: BackfillMessage): Message | undefined
  enqueueMessage(chatId: string, content: BackfillContent): void
  /** Converts the owner messages among `messageIds` to warnings with `label`, or removes them from the queue. */
  retractMessages(chatId: string, messageIds: string[], label: string): void
  /** With `isHeld`, a chat that has no hold is stopped. */
  setState(chatId: string, state: { isAsking?: boolean; isStopped?: boolean; isHeld?: boolean }): void
  /** Attaches the conversation for which `GetReservationName` will return `name`, at its first call. */
  reserveConversation(chatId: string, name: string, isRetired?: boolean): void
}

export const Backfill = service<Backfill>('backfill@1')

/** Return the `name` under which the calling conversation may have been reserved. */
export const GetReservationName = query<{ meta: ToolCall['meta'] }, string>('backfill.reservation-name@1')
