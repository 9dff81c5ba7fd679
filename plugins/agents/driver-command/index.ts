import { readdir } from 'node:fs/promises'
import { definePlugin, optional } from '../../../kernel/index.ts'
import {
  Approvals,
  Backfill,
  Chat,
  ChatChanged,
  ChatDeleted,
  ChatProjects,
  ChatStopped,
  Clock,
  Conversations,
  Db,
  Delivery,
  Drivers,
  implement,
  MessageAdded,
  OwnerActions,
  Pairing,
  Presence,
  Projects,
  Queue,
  ReadOnlySessions,
  SessionAdapters,
  StopRequested,
  Terminals,
  Timeline,
  ToolCalled,
  Usage,
  UsageLimits,
  workspaceActions,
  Workspaces,
} from '../../contracts/index.ts'
import type { Driver } from '../../contracts/index.ts'
import { listAgents, type Agent, type AgentLoad } from './agents.ts'
import { createBackgroundProcesses } from './background-processes.ts'
import { programsCheck } from './check.ts'
import { CommandConfig } from './config.ts'
import { launchAgent } from './launch.ts'
import { createRunTracker } from './runs.ts'
import { createSessionManager } from './sessions/index.ts'
import { trackUnusedTokens } from './sessions/missing-tools.ts'
import { openSessionStore } from './store.ts'
import { resumeCommand } from './terminals/command.ts'
import { setUpTerminals } from './terminals/index.ts'
import { createWorkspaces } from './workspaces.ts'

export default definePlugin({
  name: 'driver-command',
  provides: { workspaces: Workspaces, terminals: Terminals, readOnlySessions: ReadOnlySessions },
  needs: {
    db: Db,
    clock: Clock,
    chat: Chat,
    chatProjects: optional(ChatProjects),
    queue: Queue,
    conversations: Conversations,
    delivery: Delivery,
    presence: Presence,
    backfill: Backfill,
    projects: optional(Projects),
    pairing: optional(Pairing),
    timeline: optional(Timeline),
    approvals: optional(Approvals),
    usage: optional(Usage),
    usageLimits: optional(UsageLimits),
  },
  config: { at: '', schema: CommandConfig },
  commands: [resumeCommand],
  checks: [programsCheck],
  setup(ctx, services) {
    const { db, chat, delivery, presence } = services
    const store = openSessionStore(db)
    const workspaces = createWorkspaces(ctx, db, chat)
    const backgroundProcesses = createBackgroundProcesses(ctx.kernel.home)
    const runs = createRunTracker({ ctx, db, chat, delivery, presence, store, backgroundProcesses })
    const unusedTokens = trackUnusedTokens(ctx)
    const sessions = createSessionManager({ ...services, ctx, store, workspaces, backgroundProcesses, unusedTokens })
    const terminals = setUpTerminals({ ...services, ctx, store, workspaces, sessions, backgroundProcesses })
    let isDraining = false

    const getAgents = (): Agent[] =>
      listAgents(
        ctx.config.commandAgents,
        ctx.all(SessionAdapters).map(({ name }) => name),
        ctx.kernel.config.file,
      )
    const getAgent = (name: string): Agent | undefined => getAgents().find(({ offer }) => offer.name === name)
    const isRunning = (chatId: string): boolean => !!runs.get(chatId) || sessions.hasTurn(chatId)

    function getCommandLoad(name: string): AgentLoad | undefined {
      const agent = getAgent(name)
      return agent && { title: name, runningCount: runs.countByAgent(name), maxRunning: agent.maxRunning }
    }

    function addDriver(
      driver: Pick<Driver, 'name' | 'isConcurrent' | 'agents' | 'wake'>,
      getLoad: (agentName: string) => AgentLoad | undefined,
    ): void {
      ctx.add(Drivers, {
        ...driver,
        start: driver.wake,
        status(agentName) {
          if (isDraining) return { state: 'busy', message: 'Backchannel is stopping.' }
          const load = getLoad(agentName)
          if (!load || load.runningCount < load.maxRunning) return { state: 'ready' }
          const message = `Waiting for a free process slot: ${load.title} is at its maxRunning limit of ${load.maxRunning}.`
          return { state: 'busy', message }
        },
        recover: async ({ id, chatId }) =>
          store.get(chatId)?.wakeId === id
            ? undefined
            : { kind: 'unsent', reason: 'cancelled', message: 'Backchannel stopped before the agent had started.' },
        lifeOf(chatId) {
          if (isRunning(chatId)) return 'running'
          return store.get(chatId)?.state === 'inTerminal' ? terminals.getProcessState(chatId) : 'ended'
        },
      })
    }

    addDriver(
      { name: 'session', isConcurrent: true, agents: sessions.listOffers, wake: terminals.routeWake },
      sessions.getLoad,
    )
    addDriver(
      {
        name: 'command',
        agents: () => getAgents().map(({ offer }) => offer),
        wake: (wake) =>
          launchAgent({ ctx, db, chat, store, workspaces, backgroundProcesses, runs }, getAgent(wake.agent)!, wake),
      },
      getCommandLoad,
    )

    ctx.on(ToolCalled, ({ chatId, call }) => {
      const session = store.get(chatId)
      if (!session || sessions.hasTurn(chatId)) return
      const hasRun = !!runs.get(chatId)
      if (!hasRun && call?.boundToken) return
      // A call without a running process or a bound token comes from the owner's terminal.
      const state = hasRun ? 'resumable' : 'inTerminal'
      if (session.state !== state) store.update(chatId, { state })
      if (!hasRun) db.afterCommit(() => void sessions.closeChat(chatId))
    })
    ctx.on(MessageAdded, ({ chatId, message }) => {
      const run = runs.get(chatId)
      if (run && message.role === 'agent') db.afterCommit(() => (run.hasPostedMessage = true))
    })
    ctx.on(ChatChanged, ({ id, stopped, generation }) => {
      const run = runs.get(id)
      if (run && (stopped || generation !== run.generation)) void run.interrupt('stopped')
    })

    function stopAgent(
      chatId: string,
      sessionStopped: Promise<number | void> = sessions.stopChat(chatId),
    ): Promise<unknown> {
      return Promise.all([
        runs.get(chatId)?.interrupt('stopped'),
        backgroundProcesses.terminateChat(chatId, sessionStopped),
      ])
    }
    // `StopRequested` also fires when the Stop cannot be saved, for example on a full disk.
    ctx.on(StopRequested, ({ chatId }) => void stopAgent(chatId))
    ctx.on(ChatStopped, ({ chatId }) => db.afterCommit(() => void stopAgent(chatId)))
    ctx.on(ChatDeleted, ({ chatId, deleteWorkspace = false }) => {
      const agentStopped = Promise.withResolvers<unknown>()
      store.remove(chatId)
      workspaces.detach(chatId, { deleteFiles: deleteWorkspace, agentStopped: agentStopped.promise })
      db.afterCommit(() => agentStopped.resolve(stopAgent(chatId, sessions.removeChat(chatId))))
    })
    ctx.onReady(() => {
      if (!store.isEmpty()) void backgroundProcesses.terminateOrphans()
    })
    ctx.onDrain(() => {
      isDraining = true
      return Promise.all([runs.interruptAll(), sessions.closeAll().then(backgroundProcesses.terminateAll)])
    })

    function getAgentProcessState(chatId: string): 'running' | 'exited' | undefined {
      if (isRunning(chatId)) return 'running'
      const session = store.get(chatId)
      return session && session.state !== 'inTerminal' ? 'exited' : undefined
    }

    ctx.add(
      OwnerActions,
      ...implement(workspaceActions, {
        async 'workspace.get'({ chatId }) {
          const directory = workspaces.getDirectory(chat.summary(chatId).id)
          const hasFiles = !!directory && (await readdir(directory)).length > 0
          return { directory: hasFiles ? directory : undefined, agentProcess: getAgentProcessState(chatId) }
        },
      }),
    )
    return {
      workspaces: { getDirectory: workspaces.getDirectory },
      terminals: terminals.service,
      readOnlySessions: sessions.readOnlySessions,
    }
  },
})
