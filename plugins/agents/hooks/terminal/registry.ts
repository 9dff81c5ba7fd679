// Keeps one observer for each chat whose conversation is open in a terminal.
import type { PluginContext } from '../../../../kernel/index.ts'
import { AgentReady, ChatChanged, ChatDeleted, ToolCalled } from '../../../contracts/index.ts'
import type {
  Conversations,
  LocalAgent,
  Pairing,
  PromptFile,
  TerminalAdapter,
  Terminals,
} from '../../../contracts/index.ts'
import { listLocalAgents } from '../../../lib/local-agents.ts'
import { savePromptFile } from '../prompt-files.ts'
import type { ObserverServices, TerminalObserver } from './observer.ts'
import { WaitingHook } from './waiting-hook.ts'

type TerminalAgent = LocalAgent & Required<Pick<LocalAgent, 'sessionKey' | 'loadTerminalAdapter'>>

interface Entry {
  sessionId: string
  generation: number
  /** Absent while connecting, and if no terminal has the session open. */
  observer?: TerminalObserver
  /** By the pid of each other terminal that has the session open. These hooks get no wake. */
  standbyHooks: Map<number | undefined, WaitingHook>
  connected: Promise<void>
}

interface ConnectedTerminal {
  chatId: string
  observer: TerminalObserver
  /** Belongs to the terminal that was requested, which may not be the observed one. */
  waitingHook: WaitingHook
}

export interface TerminalRegistry {
  agents: TerminalAgent[]
  isDraining(): boolean
  findObserver(chatId: string): TerminalObserver | undefined
  /**
   * Resolves with `undefined` unless the session has a chat and is open in a terminal. Never rejects.
   * The terminal `pid` replaces another as the observed one, unless that has a running turn.
   */
  connectSession(sessionId: string, pid?: number): Promise<ConnectedTerminal | undefined>
  /** Whether a terminal other than the observed one has opened the chat's session. */
  hasSeveralTerminals(chatId: string): boolean
  /** Runs outside any transaction. */
  closeSession(chatId: string, sessionId: string): void
  /** Connects to the terminals that have opened a chat's conversation without running a hook. */
  discoverSessions(): void
}

export function createTerminalRegistry(
  ctx: PluginContext,
  observerServices: ObserverServices,
  { conversations, pairing, terminals }: { conversations: Conversations; pairing?: Pairing; terminals?: Terminals },
): TerminalRegistry {
  const { db, chat, presence } = observerServices
  const agents = listLocalAgents(ctx.kernel).filter(
    (agent): agent is TerminalAgent => !!agent.sessionKey && !!agent.loadTerminalAdapter,
  )
  const adapters = new Map<TerminalAgent, Promise<TerminalAdapter>>()
  const entries = new Map<string, Entry>()
  let isDraining = false

  const loadAdapter = (agent: TerminalAgent): Promise<TerminalAdapter> =>
    adapters.getOrInsertComputed(agent, () => agent.loadTerminalAdapter(ctx.kernel, ctx.signal))

  function updatePromptFile(sessionId: string, promptFile?: PromptFile): void {
    try {
      savePromptFile(ctx.kernel.home, sessionId, promptFile)
    } catch (err) {
      ctx.log.warn(
        { err },
        "a terminal's prompt file was not recorded, so its permission hook cannot outlast a restart",
      )
    }
  }

  function removeEntry(chatId: string): void {
    const entry = entries.get(chatId)
    entries.delete(chatId)
    if (entry?.observer && !isDraining) updatePromptFile(entry.sessionId)
    entry?.observer?.dispose()
    entry?.observer?.waitingHook.respond({ action: isDraining ? 'reconnect' : 'exit' })
    entry?.standbyHooks.forEach((hook) => hook.respond({ action: isDraining ? 'reconnect' : 'retry' }))
  }

  function reportClosed(chatId: string, sessionId: string): void {
    db.writeWithRetry(() => {
      // The conversation may have been opened again while the disk was busy.
      if (entries.get(chatId)?.observer) return
      presence.markAgentExited(chatId)
      terminals?.reportClosed(chatId, sessionId)
    }).catch((err: unknown) => ctx.log.error({ err, chatId }, "a terminal's exit was not saved"))
  }

  function closeSession(chatId: string, sessionId: string): void {
    if (entries.get(chatId)?.sessionId === sessionId) removeEntry(chatId)
    reportClosed(chatId, sessionId)
  }

  async function startObserver(
    agent: TerminalAgent,
    chatId: string,
    entry: Entry,
    preferredPid?: number,
  ): Promise<void> {
    const { sessionId, standbyHooks } = entry
    if (isDraining || (entry.observer && (!preferredPid || entry.observer.connection.pid === preferredPid))) return
    const connection = await (await loadAdapter(agent)).connect(sessionId, preferredPid)
    if (!connection) return
    const { createTerminalObserver } = await import('./observer.ts')
    const previousObserver = entry.observer
    if (entries.get(chatId) !== entry || (previousObserver && connection.pid !== preferredPid))
      return connection.close()
    const waitingHook = standbyHooks.getOrInsert(connection.pid, new WaitingHook())
    if (previousObserver?.getTurnState() === 'running') return connection.close()
    standbyHooks.delete(connection.pid)
    if (previousObserver) standbyHooks.set(previousObserver.connection.pid, previousObserver.waitingHook)
    previousObserver?.dispose()
    const observer = createTerminalObserver(ctx, observerServices, chatId, connection, waitingHook)
    entry.observer = observer
    updatePromptFile(sessionId, connection.promptFile)
    observer.start(() => closeSession(chatId, sessionId))
    await db.writeWithRetry(() => {
      if (entries.get(chatId) !== entry) return
      const { directory, pid } = connection
      terminals?.reportOpened(chatId, { agent: agent.name, sessionId, directory, pid })
    })
    ctx.call(AgentReady, { chatId })
  }

  /** Unless `shouldRetry`, a session that was not found in a terminal is not looked up again. */
  function ensureEntry(
    agent: TerminalAgent,
    chatId: string,
    sessionId: string,
    shouldRetry: boolean,
    pid?: number,
  ): Entry {
    const previousEntry = entries.get(chatId)
    const isSameSession = previousEntry?.sessionId === sessionId
    if (isSameSession && (!shouldRetry || (previousEntry.observer && !pid))) return previousEntry
    if (!isSameSession) removeEntry(chatId)
    const entry = isSameSession
      ? previousEntry
      : {
          sessionId,
          generation: chat.summary(chatId).generation,
          standbyHooks: new Map(),
          connected: Promise.resolve(),
        }
    entries.set(chatId, entry)
    entry.connected = entry.connected
      .then(() => startObserver(agent, chatId, entry, pid))
      .catch((err: unknown) => ctx.log.warn({ err, chatId }, 'could not connect to a terminal'))
    return entry
  }

  async function connectSession(sessionId: string, pid?: number): Promise<ConnectedTerminal | undefined> {
    for (const agent of agents) {
      const chatId = conversations.findChatIdByIdentity({ meta: { [agent.sessionKey]: sessionId } })
      if (!chatId) continue
      const entry = ensureEntry(agent, chatId, sessionId, true, pid)
      await entry.connected
      const { observer, standbyHooks }: Entry = entry
      if (entries.get(chatId) !== entry || !observer) return undefined
      return { chatId, observer, waitingHook: standbyHooks.get(pid) ?? observer.waitingHook }
    }
    return undefined
  }

  function handleSessionOpened(sessionId: string): void {
    if (!isDraining) void connectSession(sessionId)
  }

  function discoverSessions(): void {
    for (const agent of agents) {
      loadAdapter(agent)
        .then((adapter) => adapter.watchSessions?.(handleSessionOpened))
        .catch((err: unknown) => ctx.log.warn({ err, agent: agent.name }, 'could not list the sessions in terminals'))
    }
  }

  async function restoreSession(chatId: string): Promise<void> {
    const session = terminals?.getSession(chatId)
    if (!session || !agents.some(({ name }) => name === session.agent)) return
    const terminal = await connectSession(session.sessionId)
    // Without `wake`, the terminal has a waiting hook, which replays a missed `Stop`.
    if (terminal?.observer.connection.wake) terminal.observer.recordMissedTurnEnd()
    if (terminal || isDraining) return
    updatePromptFile(session.sessionId)
    reportClosed(chatId, session.sessionId)
  }

  ctx.on(ToolCalled, ({ chatId, call }) => {
    entries.get(chatId)?.observer?.recordToolCall()
    if (!call || call.boundToken) return
    const agent = agents.find(({ sessionKey }) => typeof call.meta[sessionKey] === 'string')
    if (!agent) return
    const sessionId = call.meta[agent.sessionKey] as string
    if (entries.get(chatId)?.sessionId !== sessionId) db.afterCommit(() => ensureEntry(agent, chatId, sessionId, false))
  })
  ctx.on(ChatChanged, ({ id, generation }) => {
    if ((entries.get(id)?.generation ?? generation) < generation) removeEntry(id)
  })
  ctx.on(ChatDeleted, ({ chatId }) => db.afterCommit(() => removeEntry(chatId)))
  ctx.onReady(() => pairing?.listPairedChatIds().forEach((chatId) => void restoreSession(chatId)))
  ctx.onDrain(() => {
    isDraining = true
    entries.keys().forEach(removeEntry)
  })

  return {
    agents,
    isDraining: () => isDraining,
    findObserver: (chatId) => entries.get(chatId)?.observer,
    connectSession,
    hasSeveralTerminals: (chatId) => !!entries.get(chatId)?.standbyHooks.size,
    closeSession,
    discoverSessions,
  }
}
