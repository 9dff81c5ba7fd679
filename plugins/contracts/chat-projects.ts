import { hook, query, service } from '../../kernel/index.ts'
import type { Project } from './projects.ts'

/** The one source of a chat's working directory, for its agent, its tools and its files. */
export interface ChatProjects {
  /** The chat's project, with the chat's own `directory` if it has one. `undefined` if there is no such project. */
  getProject(chatId: string): Project | undefined
  /** Gives the chat its own directory, until its project changes. It is persisted, so it outlives the caller's plugin. */
  setDirectory(chatId: string, directory: string): void
}

export const ChatProjects = service<ChatProjects>('chat-projects@1')

export interface DirectoryPlan {
  /** Runs inside the transaction that creates the chat. */
  apply(chatId: string): void
  /** Delays the response of `chat.create`. It must not reject. */
  waitUntilCreated(chatId: string): Promise<void>
}

/** Called before `chat.create` creates a chat in a project. A rejection of `plan` fails the action. */
export const PlanDirectory = query<{ project: Project; worktree?: boolean }, { plan: Promise<DirectoryPlan> }>(
  'chat.plan-directory@1',
)

/** Call it before starting work in a chat's directory, and wait for each promise that a listener passes. None may reject. */
export const DirectoryRequested = hook<{
  chatId: string
  /** The work starts with the release of a `QueueEntry`, which follows the wait. */
  releasesEntry?: boolean
  waitFor(preparation: Promise<void>): void
}>('chat.directory-requested@1')
