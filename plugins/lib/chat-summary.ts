import { isBackchannelError } from '../../kernel/index.ts'
import type { Chat, ChatSummary } from '../contracts/index.ts'

/** As `chat.summary`, for deferred work: returns `undefined` if the chat has been deleted meanwhile. */
export function findChatSummary(chat: Pick<Chat, 'summary'>, chatId: string): ChatSummary | undefined {
  try {
    return chat.summary(chatId)
  } catch (error) {
    if (isBackchannelError(error) && error.kind === 'not_found') return undefined
    throw error
  }
}
