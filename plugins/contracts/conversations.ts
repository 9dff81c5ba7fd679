import { collection, service } from '../../kernel/index.ts'
import type { ToolCall, ToolResult } from './agent-tools.ts'

/** Maps conversations to chats. Each write joins the caller's transaction, if there is one. */
export interface Conversations {
  /** Like `Chat.idOf`, but returns `undefined` instead of throwing. */
  findChatId(call: ToolCall): string | undefined
  /** Like `findChatId`, for a request that is not a tool call. */
  findChatIdByIdentity(identity: { handle?: string; meta: ToolCall['meta'] }): string | undefined
  /** As `findChatIdByIdentity` for each of `metas`, in one query. */
  findChatIdsByMeta(metas: ToolCall['meta'][]): (string | undefined)[]
  /** Runs `work` once for each `requestId` of a conversation. A repeated call returns the first result. */
  runOnce<T>(call: ToolCall, requestId: string, input: unknown, work: () => T): T
  /** Makes every `requestId` usable again, because the agent starts a new conversation under the same identity. */
  resetRequestIds(chatId: string): void
  /** Hands the chat off to the calling conversation, and retires the previous one. Returns the handoff context. */
  takeOverChat(call: ToolCall, chatId: string): ToolResult
  /** Whether `call` comes from the chat's current conversation. */
  isCurrentConversation(call: ToolCall, chatId: string): boolean
  /**
   * Whether the calling conversation may take over a chat: its own chat, if any, has no owner messages, queue or holds
   * but Stop.
   */
  canLeaveChat(call: ToolCall): boolean
  hasConversation(chatId: string): boolean
  /** Sets the chat's agent type, and retires its current conversation if it has one. */
  resetConversation(chatId: string, agent: string): void
  /** Returns a new token for a URL whose calls belong to the current conversation. Revokes the previous token. */
  issueBoundToken(chatId: string): string
  /** Returns a new `handle` for the current conversation, valid until the next handoff. */
  issueHandle(chatId: string): string
  /**
   * Adds an identity to the current conversation. `meta` has the form of a call's `_meta`. An identity of another
   * chat's current conversation stays with that chat, unless `shouldMove`.
   */
  addAlias(chatId: string, meta: Record<string, string>, options?: { shouldMove?: boolean }): void
  /** Removes an identity from the chat's current conversation. It then belongs to no chat. */
  removeAlias(chatId: string, meta: Record<string, string>): void
}

export const Conversations = service<Conversations>('conversations@1')

/**
 * Recognises the calls of one agent type. The first resolver that returns a `conversationId` identifies the call. Name
 * its plugin `<agent>-identity`: while such a plugin is not running, a call with an unknown `_meta` key gets no widget key.
 */
export interface IdentityResolver {
  /** The namespace of its ids. It is part of each stored identity, so a new `name` detaches every conversation. */
  name: string
  /** Returns `undefined` for another agent's call. A `conversationId` that is not a non-blank string is ignored. */
  resolveIdentity(meta: ToolCall['meta']): { agent: string; conversationId?: unknown } | undefined
}

export const IdentityResolvers = collection<IdentityResolver>('conversations.identity-resolvers@1', 'name')
