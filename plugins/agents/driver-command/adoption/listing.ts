// Lists the agents' own sessions, with the project and the chat of each.
import { BackchannelError, getErrorMessage } from '../../../../kernel/index.ts'
import type { ActionOutput, HistoryContext, ListedSession, StoredSession } from '../../../contracts/index.ts'
import { isPathInside } from '../../../lib/paths.ts'
import type { SessionAgent } from '../sessions/catalog.ts'
import { getFailure, summarizeFailure } from '../sessions/failures.ts'
import { runTemporaryProcess } from '../sessions/temporary-process.ts'
import { getAgentEnvironment } from '../terminals/holders.ts'
import type { Needs } from '../terminals/state.ts'
import { findChatIds, type ChatLookupDependencies } from './session-chats.ts'

type ListingDependencies = ChatLookupDependencies & Needs<'ctx' | 'projects' | 'backgroundProcesses'>

/** Concurrent requests share one listing, and so one process. */
const pendingListings = new WeakMap<SessionAgent, Promise<StoredSession[]>>()

export const createHistoryContext = (
  dependencies: Needs<'ctx' | 'backgroundProcesses'>,
  agent: SessionAgent,
): HistoryContext => ({
  environment: getAgentEnvironment(dependencies.ctx.kernel, agent),
  withProcess: (callback, directory) =>
    runTemporaryProcess(dependencies, agent, { signal: dependencies.ctx.signal, directory }, callback),
})

export function requireAgent({ sessions }: Needs<'sessions'>, name: string): SessionAgent {
  const agent = sessions.catalog.findAgent(name)
  if (!agent) throw new BackchannelError('not_found', 'unknown_agent', `No session adapter offers an agent "${name}".`)
  return agent
}

/** Newest first. A session that is stored twice is listed once. */
export function readSessions(
  dependencies: Needs<'ctx' | 'backgroundProcesses'>,
  agent: SessionAgent,
): Promise<StoredSession[]> {
  const { adapter } = agent
  async function loadSessions(): Promise<StoredSession[]> {
    try {
      const sessions = (await adapter.history?.listSessions(createHistoryContext(dependencies, agent))) ?? []
      const seenIds = new Set<string>()
      return sessions
        .toSorted(compareByRecency)
        .filter(({ sessionId }) => !seenIds.has(sessionId) && seenIds.add(sessionId))
    } catch (error) {
      const failure = getFailure(error) ?? { cause: 'other', message: getErrorMessage(error) }
      const message = `${summarizeFailure(adapter, failure)} ${failure.message}`
      throw new BackchannelError('unavailable', 'session_unavailable', message)
    }
  }
  return pendingListings.getOrInsertComputed(agent, () => loadSessions().finally(() => pendingListings.delete(agent)))
}

const compareByRecency = (first: StoredSession, second: StoredSession): number =>
  (second.updatedAt ?? 0) - (first.updatedAt ?? 0)

/** Returns a lookup of the innermost project that contains a directory. */
export function createProjectFinder({ projects }: Needs<'projects'>): (directory: string) => string | undefined {
  const candidates = (projects?.listProjects() ?? []).toSorted((a, b) => b.directory.length - a.directory.length)
  const namesByDirectory = new Map<string, string | undefined>()
  return (directory) =>
    namesByDirectory.getOrInsertComputed(
      directory,
      () => candidates.find((project) => isPathInside(directory, project.directory))?.name,
    )
}

async function listAgentSessions(dependencies: ListingDependencies, agent: SessionAgent): Promise<ListedSession[]> {
  const sessions = await readSessions(dependencies, agent)
  const chatIds = findChatIds(
    dependencies,
    agent,
    sessions.map(({ sessionId }) => sessionId),
  )
  const findProjectName = createProjectFinder(dependencies)
  return sessions.map((session, index) => ({
    agent: agent.offer.name,
    ...session,
    project: findProjectName(session.directory),
    chatId: chatIds[index],
  }))
}

export async function listSessions(
  dependencies: ListingDependencies,
  agentName: string | undefined,
): Promise<ActionOutput<'session.list'>> {
  if (agentName !== undefined)
    return { sessions: await listAgentSessions(dependencies, requireAgent(dependencies, agentName)), errors: [] }
  const errors: ActionOutput<'session.list'>['errors'] = []
  const listings = dependencies.sessions.catalog.listAgents().map((agent) =>
    listAgentSessions(dependencies, agent).catch((error: unknown) => {
      errors.push({ agent: agent.offer.name, message: getErrorMessage(error) })
      return []
    }),
  )
  return { sessions: (await Promise.all(listings)).flat().sort(compareByRecency), errors }
}
