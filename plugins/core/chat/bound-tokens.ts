// Tokens for chat-bound URLs. A chat has one valid token at a time, which expires when the agent token is rotated.
import type { ChatDependencies } from './dependencies.ts'
import { computeIdentityKey, generateSecret } from './rules/identity.ts'

/** Runs inside a transaction. */
export function issueBoundToken(
  { mcp, store, waits }: Pick<ChatDependencies, 'mcp' | 'store' | 'waits'>,
  chatId: string,
): string {
  const { boundKey: previousKey } = store.chats.get(chatId)
  const { secret, key } = generateSecret('bound')
  if (previousKey !== null) {
    store.conversations.detach(previousKey)
    // A wait on the previous URL must not receive the next message.
    waits.cancel(chatId)
  }
  store.conversations.attach(key, chatId)
  store.chats.update(chatId, { boundKey: key, boundTokenId: mcp?.tokenId ?? null })
  return secret
}

export function isCurrentBoundToken({ mcp, store }: Pick<ChatDependencies, 'mcp' | 'store'>, token: string): boolean {
  const key = computeIdentityKey('bound', token)
  const conversation = store.conversations.find(key)
  if (!conversation) return false
  const { boundKey, boundTokenId } = store.chats.get(conversation.chatId)
  return boundKey === key && boundTokenId === (mcp?.tokenId ?? null)
}
