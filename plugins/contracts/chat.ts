import { collection, service } from '../../kernel/index.ts'
import type { Message, PostedEntry, SendMode } from './chat-messages.ts'
import type { ChatSummary } from './chat-summary.ts'
import type { ToolCall } from './agent-tools.ts'

export interface SendResult {
  state: 'queued' | 'saved' | 'removed'
  /** The answer to a command, which is not sent to the agent. */
  reply?: string
  /** The command was not run, for the reason in `reply`. */
  isRefused?: boolean
  /** The goal's revision after a command that may have changed it. */
  goalRevision?: number
}

/** Chats and their transcripts. Each write joins the caller's transaction, if there is one. */
export interface Chat {
  /** Returns the chat id of the calling conversation. Throws an error for the agent if it has none or is retired. */
  idOf(call: ToolCall): string
  listIds(): string[]
  has(chatId: string): boolean
  /** Throws `unknown_chat` unless `has(chatId)`. */
  assertExists(chatId: string): void
  summary(chatId: string): ChatSummary
  /** Returns the next page of entries after `seq`, oldest first. Empty only at the end of the transcript. */
  listMessagesAfter(chatId: string, seq: number): Message[]
  findMessage(chatId: string, seq: number): Message | undefined
  /** The agent's latest message, if it is newer than the owner's. */
  lastReply(chatId: string): Message | undefined

  /** Sends a message as the owner, like `chat.send`. Pass `replyToSeq: null` for text that was written in advance. */
  send(message: {
    chatId: string
    id: string
    text: string
    mode?: SendMode | 'interrupt'
    attachmentIds?: string[]
    replyToSeq?: number | null
    expectedStopCount?: number
    expectedGoalRevision?: number
  }): SendResult
  /** Appends a transcript entry for the owner. */
  postEntry(chatId: string, entry: PostedEntry): void
  /** Sets the derived title, unless an owner message has set it. A later message does not replace it. */
  suggestTitle(chatId: string, text: string): void
  /**
   * Publishes the chat again and re-evaluates its open wait, without emitting `ChatChanged`. Call it when `ChatDetails`,
   * `SummaryContributors` or `TakeAgentNotice` would return a new value.
   */
  refresh(chatId: string): void
}

export const Chat = service<Chat>('chat@2')

/** The data that plugins add to the chat screen, by name. A contract extends it with `declare module`. */
export interface KnownDetails {
  /** The details whose contributor threw, and which are therefore missing. */
  errors: { name: string; message: string }[]
}
export const ChatDetails = collection<{ name: string; of(chatId: string): unknown }>('chat.details@1', 'name')
