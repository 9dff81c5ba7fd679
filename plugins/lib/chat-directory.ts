import type { PluginContext } from '../../kernel/index.ts'
import { DirectoryRequested, type ChatProjects, type Workspaces } from '../contracts/index.ts'

/** Returns the directory in which the chat's agent works: its worktree, its project's directory or its workspace. */
export function findChatDirectory(
  { chatProjects, workspaces }: { chatProjects: ChatProjects; workspaces: Workspaces | undefined },
  chatId: string,
): string | undefined {
  return chatProjects.getProject(chatId)?.directory ?? workspaces?.getDirectory(chatId)
}

/** Returns a promise if some plugin is still preparing or reading the chat's directory. It never rejects. */
export function findDirectoryPreparation(
  ctx: PluginContext,
  chatId: string,
  { releasesEntry = false } = {},
): Promise<unknown> | undefined {
  const preparations: Promise<void>[] = []
  ctx.call(DirectoryRequested, { chatId, releasesEntry, waitFor: (preparation) => void preparations.push(preparation) })
  return preparations.length > 0 ? Promise.all(preparations) : undefined
}
