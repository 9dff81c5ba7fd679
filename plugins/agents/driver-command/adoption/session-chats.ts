// Finds the chat whose current conversation a stored session is.
import { hasChangedDirectory } from '../conversation.ts'
import type { SessionAgent } from '../sessions/catalog.ts'
import { parseScope, type Session } from '../store.ts'
import { findConversation, type Needs } from '../terminals/state.ts'

export type ChatLookupDependencies = Needs<
  'chat' | 'chatProjects' | 'workspaces' | 'conversations' | 'store' | 'sessions'
>

/** After `/clear` or a change of project, the alias stays until the chat's next conversation begins. */
function hasLeftSession(dependencies: ChatLookupDependencies, chatId: string, sessionId: string): boolean {
  const { chat, store, sessions } = dependencies
  const row = store.get(chatId)
  if (!row || parseScope(row.scope).generation !== chat.summary(chatId).generation) return false
  if (row.state === 'new' || row.id !== sessionId) return true
  const isInUse =
    row.state === 'inTerminal' || sessions.hasTurn(chatId) || sessions.getSession(chatId)?.hasBackgroundWork
  return !isInUse && hasChangedDirectory(dependencies, row)
}

export const listAgentRows = ({ store }: Needs<'store'>, { adapter }: SessionAgent): Session[] =>
  store.listResumable().filter(({ scope }) => parseScope(scope).agent === adapter.name)

function findChatIdsByRow(
  dependencies: ChatLookupDependencies,
  agent: SessionAgent,
  sessionIds: string[],
): (string | undefined)[] {
  const rowsBySessionId = Map.groupBy(listAgentRows(dependencies, agent), ({ id }) => id)
  return sessionIds.map(
    (id) => rowsBySessionId.get(id)?.find((row) => findConversation(dependencies, row.chatId, row))?.chatId,
  )
}

/** Returns, for each of an agent's `sessionIds`, the chat whose current conversation it is. */
export function findChatIds(
  dependencies: ChatLookupDependencies,
  agent: SessionAgent,
  sessionIds: string[],
): (string | undefined)[] {
  const { sessionKey } = agent.adapter
  // An agent without a `sessionKey` has no aliases.
  const chatIds = sessionKey
    ? dependencies.conversations.findChatIdsByMeta(sessionIds.map((id) => ({ [sessionKey]: id })))
    : findChatIdsByRow(dependencies, agent, sessionIds)
  return chatIds.map((chatId, index) =>
    chatId && !hasLeftSession(dependencies, chatId, sessionIds[index]!) ? chatId : undefined,
  )
}
