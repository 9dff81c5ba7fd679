// The session manager: a driver that runs each `SessionAdapters` entry as a live session.
import {
  AgentReady,
  AgentReadyInTransaction,
  ChatChanged,
  ChatDetails,
  DriverChanged,
  InterruptRequested,
  IsLiveSession,
} from '../../../contracts/index.ts'
import { MessageAdded, OwnerActions, OwnerSending, SummaryContributors, WakeEnded } from '../../../contracts/index.ts'
import type { AgentOffer, ReadOnlySessions, Wake, WakeOutcome } from '../../../contracts/index.ts'
import type { AgentLoad } from '../agents.ts'
import { resolveConversation } from '../conversation.ts'
import { createSessionActions, findChatAgent, getSessionDetails } from './actions.ts'
import { createAgentCatalog, type AgentCatalog } from './catalog.ts'
import { getFailure } from './failures.ts'
import { closeSession, interruptTurn, retireSession, shutDownSession } from './lifetime.ts'
import { evictIdleSessions, findWarmSession, openSession } from './open.ts'
import { createReadOnlySessions } from './read-only.ts'
import { describeUnknownCommand, isKnownCommand, parseSlashCommand } from './slash-commands.ts'
import type { LiveSession, SessionDependencies } from './state.ts'
import { sendSteers } from './steers.ts'
import { markPresent } from './turns.ts'
import { createUnsentOutcome, startTurn } from './wake.ts'

export interface SessionManager {
  catalog: AgentCatalog
  getSession: (chatId: string) => LiveSession | undefined
  listOffers: () => AgentOffer[]
  readOnlySessions: ReadOnlySessions
  /** A chat uses a slot while its process is starting or in a turn. */
  getLoad: (agentName: string) => AgentLoad | undefined
  wake: (wake: Wake) => Promise<WakeOutcome>
  hasTurn: (chatId: string) => boolean
  isStarting: (chatId: string) => boolean
  /** Interrupts the chat's turn. Resolves with the pid of its process if that stays warm. */
  stopChat(chatId: string): Promise<number | undefined>
  /** Closes the chat's process, whose conversation continues elsewhere. Resolves once it has exited. */
  closeChat(chatId: string): Promise<void>
  /** Terminates the process of a deleted chat. */
  removeChat(chatId: string): Promise<void>
  closeAll(): Promise<unknown>
}

export function createSessionManager(
  services: Omit<SessionDependencies, 'catalog' | 'sessions' | 'commandsByChatId' | 'tokens'>,
): SessionManager {
  const { ctx, db, clock, chat, timeline, store, backgroundProcesses } = services
  const catalog = createAgentCatalog(ctx, db, clock)
  const dependencies: SessionDependencies = {
    ...services,
    catalog,
    sessions: new Map(),
    commandsByChatId: new Map(),
    tokens: new Set(),
  }
  const { sessions, commandsByChatId, tokens } = dependencies
  /** The agent name of each chat whose process is starting. */
  const startingChats = new Map<string, string>()
  const drainController = new AbortController()

  const countStarting = (agentName: string): number =>
    [...startingChats.values()].filter((name) => name === agentName).length

  async function handleWake(wake: Wake): Promise<WakeOutcome> {
    const { chatId } = wake
    const agent = catalog.findAgent(wake.agent)
    if (!agent) return { kind: 'unsent', reason: 'failed', message: `${wake.agent} is no longer installed.` }
    const target = resolveConversation(dependencies, wake)
    if ('kind' in target) return target
    const warmSession = findWarmSession(dependencies, agent, wake, target)
    if (warmSession) return startTurn(dependencies, warmSession, wake, target.scope)

    let live: LiveSession
    startingChats.set(chatId, wake.agent)
    try {
      wake.report(`Starting ${agent.offer.title}`)
      const previousSession = sessions.get(chatId)
      const previousClosed = previousSession && closeSession(previousSession)
      evictIdleSessions(dependencies, agent, countStarting(wake.agent))
      // Either process could still hold the conversation.
      await Promise.all([previousClosed, backgroundProcesses.waitForOrphans()])
      wake.signal.throwIfAborted()
      live = await openSession(dependencies, agent, wake, target)
    } catch (error) {
      const failure = getFailure(error)
      if (!failure) throw error
      return createUnsentOutcome(dependencies, chatId, agent, failure)
    } finally {
      startingChats.delete(chatId)
      setImmediate(() => ctx.signal.aborted || ctx.call(DriverChanged))
    }
    chat.refresh(chatId)
    return startTurn(dependencies, live, wake, target.scope)
  }

  /** The wake of an idle session joins the message's transaction, so that one fsync precedes the prompt. */
  function forwardOwnerMessage(live: LiveSession): void {
    const { chatId } = live
    if (live.turn)
      return db.afterCommit(() => (live.turn ? sendSteers(dependencies, live) : ctx.call(AgentReady, { chatId })))
    db.beforeCommit(() => {
      // A terminal, or another driver after a handoff, would send before the commit.
      if (store.get(chatId)?.state === 'resumable' && findChatAgent(dependencies, chatId))
        ctx.call(AgentReadyInTransaction, { chatId })
    })
  }

  ctx.on(IsLiveSession, ({ token }) => tokens.has(token) || undefined)
  ctx.on(InterruptRequested, ({ chatId }) => {
    const live = sessions.get(chatId)
    if (live) db.afterCommit(() => void interruptTurn(live, 'message'))
  })
  ctx.on(MessageAdded, ({ chatId, message: { role, text } }) => {
    const live = sessions.get(chatId)
    if (!live) return
    const { turn } = live
    if (role === 'user') forwardOwnerMessage(live)
    if (role === 'agent' && turn?.phase === 'running') db.afterCommit(() => (turn.lastPostedText = text))
  })
  // Shares the commit of the wake's outcome.
  ctx.on(WakeEnded, ({ chatId, wake }) => {
    const turn = sessions.get(chatId)?.turn
    if (wake.state === 'accepted' && turn?.phase === 'running') markPresent(dependencies, chatId, turn)
  })
  ctx.on(OwnerSending, ({ chatId, text }) => {
    // Until the chat's agent has reported its commands, the wake checks them.
    const commands = commandsByChatId.get(chatId)
    const command = commands && parseSlashCommand(text, commands)
    const agent = command && !isKnownCommand(command.name, commands) && findChatAgent(dependencies, chatId)
    return agent ? { reply: describeUnknownCommand(command.name, agent.offer.title), isRefused: true } : undefined
  })
  ctx.on(ChatChanged, ({ id, generation }) => {
    const live = sessions.get(id)
    if (!live || live.isRetired || generation === live.generation) return
    commandsByChatId.delete(id)
    void retireSession(live)
    timeline?.closeItems(id, 'interrupted')
    if (live.turn) db.transaction(() => store.update(id, { pid: null, processStartTime: null }))
  })
  ctx.add(ChatDetails, { name: 'session', of: (chatId) => getSessionDetails(dependencies, chatId) })
  ctx.add(SummaryContributors, {
    name: 'session',
    getContribution: (chatId) =>
      sessions.get(chatId)?.hasBackgroundWork ? { fields: { hasBackgroundWork: true } } : undefined,
  })
  ctx.add(OwnerActions, ...createSessionActions(dependencies, drainController.signal))

  return {
    catalog,
    getSession: (chatId) => sessions.get(chatId),
    listOffers: () => catalog.listAgents().map(({ offer }) => offer),
    readOnlySessions: createReadOnlySessions(dependencies),
    getLoad(agentName) {
      const agent = catalog.findAgent(agentName)
      if (!agent) return undefined
      const turnCount = [...sessions.values()].filter((live) => live.turn && live.agent.offer.name === agentName).length
      return {
        title: agent.offer.title,
        runningCount: turnCount + countStarting(agentName),
        maxRunning: agent.maxRunning,
      }
    },
    wake: handleWake,
    isStarting: (chatId) => startingChats.has(chatId),
    hasTurn: (chatId) => !!sessions.get(chatId)?.turn,

    async stopChat(chatId) {
      const live = sessions.get(chatId)
      if (!live) return undefined
      await interruptTurn(live, 'stop')
      // The protocols have no common way to end background work, which would later start a turn.
      if (live.hasBackgroundWork) await closeSession(live)
      return live.process.pid
    },
    async closeChat(chatId) {
      const live = sessions.get(chatId)
      if (live) await closeSession(live)
    },
    async removeChat(chatId) {
      const live = sessions.get(chatId)
      commandsByChatId.delete(chatId)
      if (live) await retireSession(live)
    },
    closeAll() {
      drainController.abort()
      return Promise.all(sessions.values().map(shutDownSession))
    },
  }
}
