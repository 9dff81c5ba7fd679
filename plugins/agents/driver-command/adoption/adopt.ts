// Creates a chat that continues one of an agent's own sessions.
import { randomUUID } from 'node:crypto'
import { stat } from 'node:fs/promises'
import { isAbsolute } from 'node:path'
import { BackchannelError, getErrorMessage } from '../../../../kernel/index.ts'
import { ChatImported, ConnectAgent, MessageImported } from '../../../contracts/index.ts'
import type { ActionInput, StoredMessage, StoredSession } from '../../../contracts/index.ts'
import { createActionClient } from '../../../lib/action-client.ts'
import type { SessionAgent } from '../sessions/catalog.ts'
import { attachConversation, type Needs } from '../terminals/state.ts'
import { createHistoryContext, createProjectFinder, readSessions, requireAgent } from './listing.ts'
import { selectRecentMessages } from './recent-messages.ts'
import { findChatIds, listAgentRows, type ChatLookupDependencies } from './session-chats.ts'

async function requireSession(
  dependencies: Needs<'ctx' | 'backgroundProcesses'>,
  agent: SessionAgent,
  sessionId: string,
): Promise<StoredSession> {
  const session = (await readSessions(dependencies, agent)).find((candidate) => candidate.sessionId === sessionId)
  if (!session) {
    const message = `${agent.offer.title} has no session "${sessionId}". Its file may be deleted or damaged.`
    throw new BackchannelError('not_found', 'unknown_session', message)
  }
  const { directory } = session
  if (!isAbsolute(directory) || !(await stat(directory).catch(() => undefined))?.isDirectory()) {
    const message = `This session ran in ${directory}, which no longer exists. Restore that directory to continue it.`
    throw new BackchannelError('conflict', 'session_unavailable', message)
  }
  return session
}

/** Runs inside a transaction. */
function createChat(
  dependencies: Needs<'ctx' | 'clock' | 'chat' | 'conversations' | 'backfill' | 'projects' | 'store'>,
  agent: SessionAgent,
  session: StoredSession,
  history: StoredMessage[],
): string {
  const { ctx, clock, backfill } = dependencies
  const now = clock.now()
  const chatId = backfill.createChat({
    sourceKey: `adopted:${randomUUID()}`,
    title: session.title,
    project: createProjectFinder(dependencies)(session.directory),
    createdAt: now,
  })
  ctx.call(ChatImported, { chatId })
  for (const entry of selectRecentMessages(history, Math.min(now, session.updatedAt ?? now)))
    ctx.call(MessageImported, { chatId, message: backfill.appendMessage(chatId, { id: randomUUID(), ...entry }) })
  if (!ctx.call(ConnectAgent, { chatId, agent: agent.offer.name }))
    throw new BackchannelError('not_found', 'unknown_agent', `No enabled plugin can start ${agent.offer.title}.`)
  // A chat that has left this conversation still has its alias.
  attachConversation(dependencies, chatId, agent, session, { shouldMove: true })
  return chatId
}

export async function adoptSession(
  dependencies: ChatLookupDependencies &
    Needs<'ctx' | 'db' | 'clock' | 'backfill' | 'projects' | 'backgroundProcesses'>,
  { agent: agentName, sessionId }: ActionInput<'session.adopt'>,
): Promise<string> {
  const { ctx, db, chat, store, sessions } = dependencies
  const agent = requireAgent(dependencies, agentName)
  const findChatId = (): string | undefined => findChatIds(dependencies, agent, [sessionId])[0]
  const existingChatId = findChatId()
  if (existingChatId) return existingChatId

  const session = await requireSession(dependencies, agent, sessionId)
  let historyError: string | undefined
  const history = await agent.adapter
    .history!.readMessages(session, createHistoryContext(dependencies, agent))
    .catch((error: unknown) => {
      historyError = getErrorMessage(error)
      return []
    })
  // As for a connected terminal, the directory becomes a project unless the owner has disabled that.
  await createActionClient(ctx)('connection.addFolder', { folder: session.directory }).catch((err: unknown) =>
    ctx.log.debug({ err }, "an adopted session's directory was not added as a project"),
  )
  // A chat that has changed its project still has an idle process for the session, and would resume it after moving back.
  const listFormerChatIds = (): string[] =>
    listAgentRows(dependencies, agent)
      .filter(({ id, state }) => id === sessionId && state === 'resumable')
      .map(({ chatId }) => chatId)
  if (!findChatId()) await Promise.all(listFormerChatIds().map(sessions.closeChat))
  return db.write(() => {
    const concurrentChatId = findChatId()
    if (concurrentChatId) return concurrentChatId
    for (const formerChatId of listFormerChatIds()) store.update(formerChatId, { state: 'new' })
    const chatId = createChat(dependencies, agent, session, history)
    const text = `The earlier messages could not be read. ${historyError}`
    if (historyError) chat.postEntry(chatId, { role: 'warning', label: 'History', text })
    return chatId
  })
}
