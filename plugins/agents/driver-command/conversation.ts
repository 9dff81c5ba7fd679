// Selects the directory and the conversation in which a wake runs.
import { existsSync } from 'node:fs'
import type { PluginContext } from '../../../kernel/index.ts'
import type { Chat, ChatProjects, Wake, WakeOutcome, Workspaces } from '../../contracts/index.ts'
import { isPathInside } from '../../lib/paths.ts'
import { getWorktreesDirectory } from '../../lib/workspaces.ts'
import { isLegacyWorkspacePath } from './legacy-workspaces.ts'
import { buildScope, parseScope, type Session, type SessionStore } from './store.ts'
import type { WorkspaceService } from './workspaces.ts'

export interface ConversationTarget {
  directory: string
  generation: number
  /** See `Session.scope`. */
  scope: string
  /** Absent if the wake starts a new conversation. */
  resumeId?: string
}

export const createNeedsOwnerOutcome = (message: string): WakeOutcome => ({
  kind: 'unsent',
  reason: 'needs_owner',
  message,
})

/** Whether the conversation that was saved under `savedScope` can be resumed under `scope`. */
function isSameScope(savedScope: string, scope: string, chatId: string, isWorkspace: boolean): boolean {
  if (savedScope === scope) return true
  // The workspace has been moved out of the data directory since the last run.
  const [savedName, savedGeneration, savedDirectory] = JSON.parse(savedScope)
  const [name, generation] = JSON.parse(scope)
  return (
    isWorkspace && savedName === name && savedGeneration === generation && isLegacyWorkspacePath(savedDirectory, chatId)
  )
}

/** Whether the chat's next wake would run in another directory than `session` did, and so start a new conversation. */
export function hasChangedDirectory(
  { chatProjects, workspaces }: { chatProjects: ChatProjects | undefined; workspaces: Workspaces },
  { chatId, scope, ownDirectory }: Session,
): boolean {
  const { agent, generation } = parseScope(scope)
  const project = chatProjects?.getProject(chatId)
  const directory = ownDirectory ?? project?.directory ?? workspaces.getDirectory(chatId)
  return !directory || !isSameScope(scope, buildScope(agent, generation, directory), chatId, !project)
}

const describeMissingDirectory = (home: string, directory: string): string =>
  isPathInside(directory, getWorktreesDirectory(home))
    ? `The worktree ${directory} is missing. Restore it in Changes, then retry.`
    : `The project directory ${directory} does not exist.`

/** Returns an outcome instead if the wake cannot run. */
export function resolveConversation(
  {
    ctx,
    chat,
    store,
    workspaces,
  }: { ctx: PluginContext; chat: Chat; store: SessionStore; workspaces: WorkspaceService },
  { chatId, agent, project, isManual }: Wake,
): ConversationTarget | WakeOutcome {
  const session = store.get(chatId)
  const directory = session?.ownDirectory ?? project?.directory ?? workspaces.ensureDirectory(chatId)
  if (!existsSync(directory)) return createNeedsOwnerOutcome(describeMissingDirectory(ctx.kernel.home, directory))
  const { generation } = chat.summary(chatId)
  const scope = buildScope(agent, generation, directory)
  const isResume = !!session && session.state !== 'new' && isSameScope(session.scope, scope, chatId, !project)
  if (isResume && session.state === 'inTerminal' && !isManual) {
    return createNeedsOwnerOutcome(
      'This conversation was last run in a terminal. Close it there, then retry to take it back.',
    )
  }
  return { directory, generation, scope, resumeId: isResume ? session.id : undefined }
}
