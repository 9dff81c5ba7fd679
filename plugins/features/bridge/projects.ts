// Resolves the `${project}` placeholder.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { BackchannelError, type PluginContext } from '../../../kernel/index.ts'
import { type Chat, type ChatProjects, type Projects, type ToolCall } from '../../contracts/index.ts'
import { findDirectoryPreparation } from '../../lib/chat-directory.ts'
import { createDataSubdirectory } from '../../lib/directories.ts'

export interface ProjectLocation {
  name?: string
  directory: string
}

export interface ProjectResolver {
  /** Returns the project of the caller's chat, once prepared. Throws `no_project`, with a hint for the agent, if there is none. */
  resolveForCall(call: ToolCall): Promise<ProjectLocation>
  /**
   * Returns a project in which to start a server for tool discovery. Clients list tools before any chat has a project.
   */
  resolveForDiscovery(): ProjectLocation
}

export function createProjectResolver(
  ctx: PluginContext,
  chat?: Chat,
  projects?: Projects,
  chatProjects?: ChatProjects,
): ProjectResolver {
  const dataDirectory = ctx.kernel.home
  const listProjects = (): Required<ProjectLocation>[] => projects?.listProjects() ?? []

  function getNoProjectHint(projectName?: string): string {
    if (projectName)
      return `Its project "${projectName}" was removed: ask the owner to choose another in the chat's settings.`
    const names = listProjects().map(({ name }) => name)
    return names.length > 0 && chat
      ? `Call chat_open with "project" set to the one that your task is about, or ask the owner: ${names.join(', ')}.`
      : 'Ask the owner to add one in Settings → Projects.'
  }

  return {
    async resolveForCall(call) {
      const chatId = chat?.idOf(call)
      const project = chatId && chatProjects?.getProject(chatId)
      if (project) {
        await findDirectoryPreparation(ctx, chatId)
        return project
      }
      const projectName = chatId && chat?.summary(chatId).project
      const message = `${call.tool.name} works in a project, and this chat has none. ${getNoProjectHint(projectName)}`
      throw new BackchannelError('conflict', 'no_project', message)
    },

    resolveForDiscovery() {
      const project = listProjects().find(({ directory }) => existsSync(directory))
      if (project) return project
      const directory = join(dataDirectory, 'empty-project')
      createDataSubdirectory(dataDirectory, directory)
      return { directory }
    },
  }
}
