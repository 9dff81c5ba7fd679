// Reads and writes which conversation a chat has, and whether a terminal holds it.
import { AgentEnded, DeferralsChanged, TerminalDrivers } from '../../../contracts/index.ts'
import type { Backfill, Chat, Clock, Conversations, Db, Delivery, Pairing, Presence } from '../../../contracts/index.ts'
import type { ChatProjects, Projects, TerminalDriver, TerminalSession, Workspaces } from '../../../contracts/index.ts'
import type { BackgroundProcesses } from '../background-processes.ts'
import type { DriverContext } from '../config.ts'
import { reportInterruption } from '../exit-reports.ts'
import { getProcessStartTime } from '../../../lib/process-table.ts'
import type { SessionAgent } from '../sessions/catalog.ts'
import type { SessionManager } from '../sessions/index.ts'
import { buildScope, parseScope, type Session, type SessionStore } from '../store.ts'

export interface TerminalDependencies {
  ctx: DriverContext
  db: Db
  clock: Clock
  chat: Chat
  conversations: Conversations
  delivery: Delivery
  presence: Presence
  backfill: Backfill
  pairing: Pairing | undefined
  projects: Projects | undefined
  chatProjects: ChatProjects | undefined
  workspaces: Workspaces
  store: SessionStore
  sessions: SessionManager
  backgroundProcesses: BackgroundProcesses
}

/** The named members of `TerminalDependencies`. */
export type Needs<Name extends keyof TerminalDependencies> = Pick<TerminalDependencies, Name>

/** A chat's current conversation with a session adapter's agent. */
export interface ChatConversation extends Session {
  agent: SessionAgent
  directory: string
}

export function findConversation(
  { chat, store, sessions }: Needs<'chat' | 'store' | 'sessions'>,
  chatId: string,
  row = store.get(chatId),
): ChatConversation | undefined {
  if (!row || row.state === 'new') return undefined
  const { agent: agentName, generation, directory } = parseScope(row.scope)
  const agent = sessions.catalog.findAgent(agentName)
  return agent && generation === chat.summary(chatId).generation ? { ...row, agent, directory } : undefined
}

export function findHeldConversation(
  dependencies: Needs<'chat' | 'store' | 'sessions'>,
  chatId: string,
): ChatConversation | undefined {
  const row = dependencies.store.get(chatId)
  return row?.state === 'inTerminal' ? findConversation(dependencies, chatId, row) : undefined
}

/** Returns the driver that can wake the terminal of `conversation` now. */
export function findTerminalDriver(
  ctx: DriverContext,
  { agent, chatId }: ChatConversation,
): TerminalDriver | undefined {
  const driver = ctx.find(TerminalDrivers, agent.offer.name)
  return driver?.canReach(chatId) ? driver : undefined
}

/** Whether a server that outlives its terminals is running a turn of `conversation`. */
export const hasServerTurn = (ctx: DriverContext, conversation: ChatConversation): boolean =>
  !!conversation.agent.adapter.terminal?.locks?.isShared &&
  findTerminalDriver(ctx, conversation)?.lifeOf?.(conversation.chatId) === 'running'

function publishChange({ ctx, chat }: Needs<'ctx' | 'chat'>, chatId: string): void {
  chat.refresh(chatId)
  ctx.call(DeferralsChanged, { chatId })
}

/** Makes a conversation that began outside Backchannel the chat's own. Runs inside a transaction. */
export function attachConversation(
  { chat, conversations, store }: Needs<'chat' | 'conversations' | 'store'>,
  chatId: string,
  { adapter: { name, sessionKey } }: SessionAgent,
  { sessionId, directory }: Pick<TerminalSession, 'sessionId' | 'directory'>,
  aliasOptions?: { shouldMove: boolean },
): void {
  const scope = buildScope(name, chat.summary(chatId).generation, directory)
  store.save({ chatId, scope, id: sessionId, state: 'resumable', wakeId: '', pid: null, processStartTime: null })
  store.update(chatId, { ownDirectory: directory })
  if (sessionKey) conversations.addAlias(chatId, { [sessionKey]: sessionId }, aliasOptions)
}

/** Runs inside a transaction. */
export function markHeld(dependencies: Needs<'ctx' | 'chat' | 'store'>, chatId: string, pid?: number): void {
  const terminalStartTime = (pid && getProcessStartTime(pid)) || null
  dependencies.store.update(chatId, { state: 'inTerminal', terminalPid: pid ?? null, terminalStartTime })
  publishChange(dependencies, chatId)
}

/** Runs inside a transaction. */
export function markReleased(
  dependencies: Needs<'ctx' | 'chat' | 'delivery' | 'presence' | 'store' | 'sessions'>,
  chatId: string,
): void {
  const { ctx, chat, delivery, presence, store, sessions } = dependencies
  store.update(chatId, { state: 'resumable', terminalPid: null, terminalStartTime: null })
  publishChange(dependencies, chatId)
  // `backchannel resume` was cancelled while it waited for this turn.
  if (sessions.hasTurn(chatId)) return
  // The terminal was notified of these messages, but closed before it fetched them.
  const unreadSeqs = delivery
    .getBacklog(chatId)
    .sent.filter((seq) => chat.findMessage(chatId, seq)?.receipt === 'saved')
  delivery.requeueMessages(chatId, unreadSeqs)
  // Only a request from the app is continued. The owner ended any other turn by closing the terminal.
  if (delivery.getBacklog(chatId).sent.length > 0) return reportInterruption(dependencies, chatId)
  presence.markAgentExited(chatId)
  ctx.call(AgentEnded, { chatId, ending: { kind: 'clean' } })
}
