import { assertValid, definePlugin, optional } from '../../../kernel/index.ts'
import {
  AgentRoutes,
  AgentTools,
  Approvals,
  Chat,
  Clock,
  Conversations,
  Db,
  defineCommand,
  Delivery,
  Goals,
  Pairing,
  Presence,
  Queue,
  SummaryContributors,
  TerminalDrivers,
  Terminals,
  Timeline,
} from '../../contracts/index.ts'
import { IsLiveSession, MCP_SERVER_NAME, Notifications, ToolExtensions, type ToolCall } from '../../contracts/index.ts'
import {
  buildContextOutput,
  buildContinueOutput,
  createToolCalls,
  getEventKind,
  hasRunningSubagents,
  HookEvent,
  listSessionKeys,
} from './events.ts'
import { createFailureTracker } from './failures.ts'
import { runHook } from './forward.ts'
import { createPermissionAlertSetter } from './permission-alerts.ts'
import { HookRoutes } from './service-request.ts'
import { createStopHandler } from './stop-handler.ts'
import { createTerminalDriver } from './terminal/driver.ts'
import { createTerminalRegistry } from './terminal/registry.ts'
import { addTerminalRoutes } from './terminal/routes.ts'
import { createTurnHoldSetter } from './terminal/turn-hold.ts'

const migrations = [
  'CREATE TABLE open_permission_prompts (chatId TEXT PRIMARY KEY) STRICT, WITHOUT ROWID',
  'DROP TABLE open_permission_prompts',
]

const hookCommand = defineCommand({
  usage: 'hook',
  description: "forward an agent's hook event from stdin (`connect` installs this)",
  options: {
    '--wait': 'instead, wait until the session is to be woken, print the prompt to stderr, and exit with code 2',
    '--home <directory>': "Backchannel's data directory; overrides BACKCHANNEL_HOME",
  },
  run: ({ options, kernel }) => runHook((options.home as string | undefined) ?? kernel.home, !!options.wait),
})

export default definePlugin({
  name: 'hooks',
  needs: {
    db: Db,
    clock: Clock,
    chat: Chat,
    queue: Queue,
    conversations: Conversations,
    delivery: Delivery,
    presence: Presence,
    goals: optional(Goals),
    notifications: optional(Notifications),
    pairing: optional(Pairing),
    terminals: optional(Terminals),
    timeline: optional(Timeline),
    approvals: optional(Approvals),
  },
  commands: [hookCommand],
  setup(ctx, { db, clock, chat, queue, conversations, delivery, presence, ...optionalServices }) {
    const { goals, notifications, pairing, terminals, timeline, approvals } = optionalServices
    db.migrate(ctx.name, migrations)
    const handleStop = createStopHandler(ctx, { chat, queue, delivery, presence, goals })
    const setPermissionAlert = createPermissionAlertSetter(ctx, { db, clock, chat, notifications })
    const setTurnHold = createTurnHoldSetter(ctx, { db, chat, queue })
    const registry = createTerminalRegistry(
      ctx,
      { db, chat, delivery, presence, timeline, approvals, setPermissionAlert, setTurnHold },
      { conversations, pairing, terminals },
    )
    const failures = createFailureTracker(ctx, { db, chat, queue, presence })
    const sessionKeys = listSessionKeys(ctx.kernel)
    /** A retired conversation is notified only once, so that the owner can use its terminal for other work. */
    const notifiedSessionIds = new Set<string>()

    const getNotice = (call: ToolCall): string =>
      ctx
        .all(ToolExtensions)
        .map((extension) => extension.notice?.(call))
        .filter((notice) => typeof notice === 'string')
        .join(' ')

    /** True for a tool of this service, under any server name. The MCP handler has already counted such a call. */
    function isBackchannelTool({ tool_name }: HookEvent): boolean {
      const [, serverName, toolName = ''] = /^mcp__(.+?)__(.+)$/.exec(tool_name ?? '') ?? []
      return serverName === MCP_SERVER_NAME || !!ctx.find(AgentTools, toolName)
    }

    function handleToolUse(event: HookEvent, call: ToolCall, chatId: string): object | undefined {
      // A live session receives messages and a Stop through its own protocol.
      if (call.boundToken && ctx.call(IsLiveSession, { token: call.boundToken })) return undefined
      if (isBackchannelTool(event)) return undefined
      if (!call.boundToken) presence.recordNativeToolCall(chatId)
      // A subagent gets no notice, since it would consume a message that is meant for the main agent.
      const notice = !event.agent_id && getNotice(call)
      return notice ? buildContextOutput(event, notice) : undefined
    }

    function handleChatEvent(event: HookEvent, call: ToolCall, chatId: string): object | undefined {
      const kind = getEventKind(event)
      if (kind === 'toolUse') return handleToolUse(event, call, chatId)
      // The driver that started this process counts its work and handles its exit.
      if (call.boundToken) return undefined
      if (kind === 'failure' && !event.agent_id) failures.reportFailure(chatId, event)
      if (kind === 'exit' && registry.hasSeveralTerminals(chatId)) {
        // The event does not identify its terminal.
        registry.findObserver(chatId)?.connection.checkProcess?.()
      } else if (kind === 'exit') {
        presence.markAgentExited(chatId)
        db.afterCommit(() => registry.closeSession(chatId, event.session_id))
      }
      if (kind !== 'stop') return undefined
      failures.clearFailure(chatId)
      const continuationPrompt = handleStop(chatId, hasRunningSubagents(event))
      if (!continuationPrompt) {
        registry.findObserver(chatId)?.recordStop(hasRunningSubagents(event))
        return undefined
      }
      // Record presence again, since the agent continues after its turn was ended.
      presence.markAgentPresent(chatId)()
      return buildContinueOutput(continuationPrompt)
    }

    /** A conversation without a chat has a notice only if it was retired. */
    function notifyRetiredConversation(event: HookEvent, calls: ToolCall[]): object | undefined {
      if (getEventKind(event) !== 'toolUse' || event.agent_id) return undefined
      if (notifiedSessionIds.has(event.session_id)) return undefined
      const notice = calls.map(getNotice).find(Boolean)
      if (!notice) return undefined
      notifiedSessionIds.add(event.session_id)
      return buildContextOutput(event, notice)
    }

    function handleEvent(event: HookEvent, boundToken: string | undefined): object | undefined {
      const calls = createToolCalls(event, sessionKeys, boundToken, ctx.signal)
      const call = calls.find((candidate) => conversations.findChatId(candidate))
      return call ? handleChatEvent(event, call, chat.idOf(call)) : notifyRetiredConversation(event, calls)
    }

    /** Ignores the event if its terminal has closed, or has started another turn. */
    async function replayEvent(event: HookEvent): Promise<object | undefined> {
      const terminal = await registry.connectSession(event.session_id)
      return db.write(() =>
        terminal?.observer.getTurnState() === 'completed' ? handleEvent(event, undefined) : undefined,
      )
    }

    ctx.add(AgentRoutes, {
      name: HookRoutes.event,
      async handle(event, boundToken) {
        assertValid(HookEvent, event)
        if (event.is_replay) return { hookOutput: await replayEvent(event) }
        if (getEventKind(event) !== 'permissionRequest')
          return { hookOutput: await db.write(() => handleEvent(event, boundToken)) }
        const terminal = boundToken ? undefined : await registry.connectSession(event.session_id)
        if (registry.isDraining()) return { action: 'reconnect' }
        return { needsInput: !!terminal?.observer.connection.handlePermissionHook }
      },
    })
    addTerminalRoutes(ctx, registry)
    ctx.add(SummaryContributors, {
      name: 'terminal-turn',
      getContribution: (chatId) =>
        registry.findObserver(chatId)?.hasUnreportedTurn() ? { status: 'working' } : undefined,
    })
    ctx.add(
      TerminalDrivers,
      ...registry.agents.map(({ name }) => createTerminalDriver(name, { chat, delivery }, registry.findObserver)),
    )
  },
})
