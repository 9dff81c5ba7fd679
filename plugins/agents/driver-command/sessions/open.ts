// Provides the process for a wake: the chat's warm one if it fits, and otherwise a new one.
import { AgentTools, IsBoundToken, type Wake } from '../../../contracts/index.ts'
import type { ConversationTarget } from '../conversation.ts'
import { parseBoundUrl } from '../spawn.ts'
import type { SessionAgent } from './catalog.ts'
import { superviseSession } from './events.ts'
import { getFailure } from './failures.ts'
import { launchAdapter } from './launch.ts'
import { closeSession, isIdle, postWarning, restartTimer } from './lifetime.ts'
import { SESSION_INSTRUCTIONS } from './prompts.ts'
import type { LiveSession, Needs, SessionDependencies } from './state.ts'
import { forgetConversation } from './turns.ts'

const buildLaunchKey = ({ extraArgs, variables }: SessionAgent, { effort }: Wake, scope: string): string =>
  JSON.stringify([scope, effort, extraArgs, variables])

export const resolveAccess = ({ offer }: SessionAgent, access: string | undefined): string | undefined =>
  access || offer.access[0]?.id

/** Returns the chat's process, if it can serve `wake` as it is. */
export function findWarmSession(
  { ctx, sessions }: Needs<'ctx' | 'sessions'>,
  agent: SessionAgent,
  wake: Wake,
  { scope }: ConversationTarget,
): LiveSession | undefined {
  const live = sessions.get(wake.chatId)
  if (!live || live.closing || !live.process.isAlive()) return undefined
  const hasSameOptions =
    live.launchKey === buildLaunchKey(agent, wake, scope) &&
    live.model === wake.model &&
    live.access === resolveAccess(agent, wake.access)
  // A rotation of the agent token revokes the process's MCP URL.
  return hasSameOptions && ctx.call(IsBoundToken, { token: live.secrets.token }) ? live : undefined
}

/** Closes the longest-idle processes of `agent`, so that `startingCount` more fit within its `maxRunning`. */
export function evictIdleSessions({ sessions }: Needs<'sessions'>, agent: SessionAgent, startingCount: number): void {
  const peers = [...sessions.values()].filter((live) => live.agent.offer.name === agent.offer.name && !live.closing)
  const excessCount = Math.max(0, peers.length + startingCount - agent.maxRunning)
  const idlePeers = peers.filter(isIdle).sort((first, second) => first.lastEventAt - second.lastEventAt)
  for (const live of idlePeers.slice(0, excessCount)) void closeSession(live)
}

async function startSession(
  dependencies: SessionDependencies,
  agent: SessionAgent,
  wake: Wake,
  { directory, generation, scope, resumeId }: ConversationTarget,
): Promise<LiveSession> {
  const { ctx, db, clock, store, sessions, tokens, backgroundProcesses } = dependencies
  const { chatId, model, effort, signal } = wake
  const { adapter } = agent
  const access = resolveAccess(agent, wake.access)
  const {
    url,
    token,
    variables: mcpVariables,
  } = db.transaction(() => {
    if (!resumeId) beginConversation(dependencies, chatId, agent, scope)
    return parseBoundUrl(wake.bind())
  })
  // Bridged tools are not pre-approved: they can have any effect, so the agent's own permission rules apply.
  const toolNames = ctx
    .all(AgentTools)
    .filter((tool) => !('rawSchema' in tool) && tool.liveSession !== false)
    .map(({ name }) => name)
  const mcp = { url, token, toolNames }
  const grants = store.listGrants(chatId, scope)
  const variables = { ...mcpVariables, ...backgroundProcesses.markRun(chatId) }

  function onOverflow(maxLength: number): void {
    const text = `A line of ${adapter.title}'s output exceeded the limit of ${maxLength} characters and was skipped. If the turn does not end, press Stop.`
    postWarning(dependencies, chatId, text)
  }

  tokens.add(token)
  dependencies.unusedTokens.add(token)
  dependencies.commandsByChatId.delete(chatId)
  const {
    result: session,
    agentProcess,
    secrets,
  } = await launchAdapter(ctx, agent, { directory, wakeId: wake.id, variables, token, signal, onOverflow }, (options) =>
    adapter.open({
      ...options,
      resumeId,
      directory,
      model,
      effort,
      access,
      grants,
      instructions: SESSION_INSTRUCTIONS,
      mcp,
    }),
  ).catch((error: unknown) => {
    tokens.delete(token)
    dependencies.unusedTokens.delete(token)
    throw error
  })
  if (!agentProcess) throw new Error(`The ${adapter.name} adapter opened a session without calling spawn().`)
  const closed = Promise.withResolvers<void>()
  const live: LiveSession = {
    chatId,
    agent,
    session,
    process: agentProcess,
    secrets: { ...secrets, token },
    generation,
    scope,
    launchKey: buildLaunchKey(agent, wake, scope),
    model,
    access,
    isResumed: !!resumeId,
    unconfirmedPrompts: new Map(),
    openApprovals: new Map(),
    commandsReported: Promise.withResolvers(),
    hasBackgroundWork: false,
    lastEventAt: clock.now(),
    closed: closed.promise,
  }
  sessions.set(chatId, live)
  closed.resolve(superviseSession(dependencies, live))
  restartTimer(dependencies, live)
  return live
}

/** Runs inside a transaction. */
function beginConversation(
  { conversations, store }: Needs<'conversations' | 'store'>,
  chatId: string,
  { adapter: { sessionKey } }: SessionAgent,
  scope: string,
): void {
  const previousId = store.get(chatId)?.id
  // Otherwise a terminal that resumes the previous conversation would take the chat over.
  if (sessionKey && previousId) conversations.removeAlias(chatId, { [sessionKey]: previousId })
  // The next service searches for orphaned processes only if there is a row.
  store.save({ chatId, scope, id: '', state: 'new', wakeId: '', pid: null, processStartTime: null })
}

/** Replaces the chat's process with a new one. If the agent has lost the conversation, starts another. */
export async function openSession(
  dependencies: SessionDependencies,
  agent: SessionAgent,
  wake: Wake,
  target: ConversationTarget,
): Promise<LiveSession> {
  try {
    return await startSession(dependencies, agent, wake, target)
  } catch (error) {
    if (!target.resumeId || getFailure(error)?.cause !== 'conversation_missing') throw error
    wake.signal.throwIfAborted()
    dependencies.db.transaction(() => forgetConversation(dependencies, wake.chatId, agent.offer.title))
    return startSession(dependencies, agent, wake, { ...target, resumeId: undefined })
  }
}
