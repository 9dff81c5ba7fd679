import type { Chat } from '../../contracts/index.ts'
import type { StoredFile } from './store.ts'

/**
 * An agent may read only what the owner sent and what an agent supplied as content. The service reads a path on the
 * agent's behalf, so returning that file would give read access to an agent that has no file tool.
 * If `source` was not recorded, a file in an agent's message is treated as attached by path.
 */
export function isReadableByAgent({ chatId, seq, source }: StoredFile, chat: Pick<Chat, 'findMessage'>): boolean {
  if (seq === null) return false
  if (source !== null) return source === 'inline'
  return chat.findMessage(chatId, seq)?.role === 'user'
}
