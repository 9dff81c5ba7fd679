// The owner's controls of live sessions.
import { BackchannelError, getErrorMessage } from '../../../../kernel/index.ts'
import { DriverChanged, implement, sessionActions } from '../../../contracts/index.ts'
import type { OwnerAction, SessionDetails } from '../../../contracts/index.ts'
import type { SessionAgent } from './catalog.ts'
import { getFailure, summarizeFailure } from './failures.ts'
import { waitAtMost } from './launch.ts'
import { resolveAccess } from './open.ts'
import { listCommands } from './slash-commands.ts'
import type { Needs } from './state.ts'
import { runTemporaryProcess } from './temporary-process.ts'

const SET_ACCESS_TIMEOUT_MS = 5000

/** Returns the agent of `chatId`, if a live session manages that chat. */
export function findChatAgent(
  { pairing, catalog }: Needs<'pairing' | 'catalog'>,
  chatId: string,
): SessionAgent | undefined {
  const link = pairing?.getPairing(chatId)
  return link && link.state !== 'lapsed' ? catalog.findAgent(link.agent) : undefined
}

export function getSessionDetails(
  dependencies: Needs<'pairing' | 'catalog' | 'sessions' | 'commandsByChatId'>,
  chatId: string,
): SessionDetails | undefined {
  const { pairing, catalog, sessions, commandsByChatId } = dependencies
  const agent = findChatAgent(dependencies, chatId)
  if (!agent) return undefined
  const { name, title, access: accessLevels } = agent.offer
  const { access, model } = pairing!.getPairing(chatId)!
  const live = sessions.get(chatId)
  return {
    agent: name,
    title,
    // Without a process there is no turn to wait for.
    canSteer: !live || !!live.session.steer,
    access: resolveAccess(agent, access) ?? '',
    accessLevels,
    commands: listCommands(commandsByChatId.get(chatId) ?? catalog.getCapabilities(name).commands),
    model,
  }
}

async function probeAgent(
  { ctx, catalog, backgroundProcesses }: Needs<'ctx' | 'catalog' | 'backgroundProcesses'>,
  agent: SessionAgent,
  drainSignal: AbortSignal,
): Promise<void> {
  const { adapter } = agent
  if (!adapter.probe) return
  try {
    const result = await runTemporaryProcess({ ctx, backgroundProcesses }, agent, { signal: drainSignal }, (options) =>
      adapter.probe!(options),
    )
    if (!ctx.signal.aborted && catalog.saveCapabilities(adapter.name, result)) ctx.call(DriverChanged)
  } catch (error) {
    const failure = getFailure(error) ?? { cause: 'other', message: getErrorMessage(error) }
    throw new BackchannelError(
      'unavailable',
      'agent_probe_failed',
      `${summarizeFailure(adapter, failure)} ${failure.message}`,
    )
  }
}

export function createSessionActions(
  dependencies: Needs<'ctx' | 'db' | 'chat' | 'pairing' | 'catalog' | 'store' | 'sessions' | 'backgroundProcesses'>,
  drainSignal: AbortSignal,
): OwnerAction[] {
  const { ctx, db, chat, pairing, catalog, store, sessions } = dependencies
  const probesByName = new Map<string, Promise<void>>()

  return implement(sessionActions, {
    async 'session.refreshAgent'({ agent: name }) {
      const agent = catalog.findAgent(name)
      if (!agent)
        throw new BackchannelError('not_found', 'unknown_agent', `No session adapter offers an agent "${name}".`)
      await probesByName.getOrInsertComputed(name, () =>
        probeAgent(dependencies, agent, drainSignal).finally(() => probesByName.delete(name)),
      )
      return {}
    },

    async 'session.setAccess'({ chatId, access }) {
      const agent = findChatAgent(dependencies, chat.summary(chatId).id)
      if (!agent) throw new BackchannelError('conflict', 'no_live_session', 'No live session manages this chat.')
      await db.write(() => pairing!.setAccess(chatId, access))
      if (store.get(chatId)?.state === 'inTerminal') return { appliesFrom: 'after_terminal' as const }
      const live = sessions.get(chatId)
      const level = resolveAccess(agent, access)
      if (!live || live.closing || !level || live.access === level) return { appliesFrom: 'now' as const }
      const appliedSettings = live.session
        .setAccess?.(level)
        .catch((err: unknown) => ctx.log.warn({ err, chatId }, 'setAccess failed'))
      const appliesFrom = appliedSettings && (await waitAtMost(appliedSettings, SET_ACCESS_TIMEOUT_MS))
      // Otherwise `live.access` differs at the next wake, which therefore starts a new process.
      if (appliesFrom) live.access = level
      return { appliesFrom: live.turn ? appliesFrom || 'next_turn' : 'now' }
    },
  })
}
