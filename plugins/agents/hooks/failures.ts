// Places a hold on a chat whose turn ended with an API error, since the agent then needs a prompt.
import type { PluginContext } from '../../../kernel/index.ts'
import {
  ChatDeleted,
  ToolCalled,
  type Chat,
  type Db,
  type Hold,
  type Presence,
  type Queue,
} from '../../contracts/index.ts'
import type { HookEvent } from './events.ts'

/** Not in `ManagedHolds`, so that the owner can also dismiss it. */
const ERROR_HOLD: Hold = { name: 'agent-error', label: "the agent's error", needsOwner: true }

/** Both methods run inside a transaction. */
export interface FailureTracker {
  reportFailure(chatId: string, event: HookEvent): void
  clearFailure(chatId: string): void
}

export function createFailureTracker(
  ctx: PluginContext,
  { db, chat, queue, presence }: { db: Db; chat: Chat; queue: Queue; presence: Presence },
): FailureTracker {
  /** Caches the chats without `ERROR_HOLD`, which saves one SQL statement for each tool call. */
  const clearedChatIds = new Set<string>()

  function clearFailure(chatId: string): void {
    if (clearedChatIds.has(chatId)) return
    queue.removeHold(chatId, ERROR_HOLD.name)
    db.afterCommit(() => clearedChatIds.add(chatId))
  }
  ctx.on(ToolCalled, ({ chatId }) => clearFailure(chatId))
  ctx.on(ChatDeleted, ({ chatId }) => void clearedChatIds.delete(chatId))

  function reportFailure(chatId: string, { error, last_assistant_message: errorText }: HookEvent): void {
    const summary = `${chat.summary(chatId).agent ?? 'The agent'} stopped on an API error${error ? ` (${error})` : ''}.`
    const text = [summary, errorText, 'Prompt it to continue.'].filter(Boolean).join('\n\n')
    presence.markAgentExited(chatId)
    queue.addHold(chatId, { ...ERROR_HOLD, reason: summary })
    chat.postEntry(chatId, { role: 'warning', text })
    clearedChatIds.delete(chatId)
    // An earlier `afterCommit` callback of this transaction may add `chatId` again.
    db.afterCommit(() => clearedChatIds.delete(chatId))
  }

  return { reportFailure, clearFailure }
}
