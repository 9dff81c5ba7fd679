// Decides whether and where a new chat gets a worktree.
import { realpath } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { BackchannelError, isBackchannelError } from '../../../kernel/index.ts'
import type { ActionOutput, ChatSummary, Project } from '../../contracts/index.ts'
import { createActionClient } from '../../lib/action-client.ts'
import { getWorktreesDirectory } from '../../lib/workspaces.ts'
import type { ChangesDependencies } from './dependencies.ts'
import { findOperation, openRepository, readBranch, resolveCommit } from './git/repository.ts'
import type { GitFactory } from './git/run.ts'
import { hasGitAncestor } from './locations.ts'
import type { Worktree } from './store.ts'

/** A working chat is among the most recently updated ones. */
const MAX_INSPECTED_CHATS = 200

export interface WorktreeBase extends Pick<Worktree, 'baseBranch' | 'startCommit'> {
  project: Project
  prefix: string
}

const createUnavailableError = (message: string): BackchannelError =>
  new BackchannelError('conflict', 'worktree_unavailable', message)

/** Returns a name that is valid for a branch and for a directory. It may be empty. */
const buildSlug = (text: string): string =>
  (
    text
      .normalize('NFKD')
      .replaceAll(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? []
  )
    .join('-')
    .slice(0, 32)
    .replace(/-$/, '')

export async function resolveWorktreeBase(createGit: GitFactory, project: Project): Promise<WorktreeBase> {
  const { name, directory } = project
  if (!hasGitAncestor(directory)) throw createUnavailableError(`The project "${name}" is not in a Git repository.`)
  const repository = await openRepository(createGit, directory)
  const [baseBranch, startCommit] = await Promise.all([readBranch(repository), resolveCommit(repository, 'HEAD')])
  if (findOperation(repository) === 'rebase')
    throw createUnavailableError(`A rebase is in progress in "${name}". Finish or abort it first.`)
  if (!startCommit) throw createUnavailableError(`"${name}" has no commits yet. Make the first commit.`)
  if (!baseBranch) throw createUnavailableError(`HEAD is detached in "${name}". Check out a branch first.`)
  const { prefix } = repository
  if (prefix && !(await repository.read(['ls-tree', startCommit, '--', `:(literal)${prefix}`])).text)
    throw createUnavailableError(`"${name}" has no committed files. Commit them first.`)
  return { project, prefix, baseBranch, startCommit }
}

export function buildWorktree(
  dataDirectory: string,
  { project, prefix, baseBranch, startCommit }: WorktreeBase,
  { id: chatId, title }: Pick<ChatSummary, 'id' | 'title'>,
): Worktree {
  const buildName = (...parts: string[]): string => [...parts, chatId.slice(0, 8)].filter(Boolean).join('-')
  const root = join(getWorktreesDirectory(dataDirectory), buildName(buildSlug(project.name)))
  return {
    chatId,
    project: project.name,
    projectDirectory: project.directory,
    root,
    directory: resolve(root, prefix),
    // Without a slash, which would conflict with a branch that is named like the part before it.
    branch: buildName('chat', buildSlug(title).replace(/^new-chat$/, '')),
    baseBranch,
    startCommit,
    state: 'checkout',
  }
}

async function findBusyChat(
  { ctx, chat, chatProjects }: Pick<ChangesDependencies, 'ctx' | 'chat' | 'chatProjects'>,
  { directory }: Project,
): Promise<{ id: string; title: string } | undefined> {
  const realDirectory = await realpath(directory)
  const { chats } = await createActionClient(ctx)('chat.list', { limit: MAX_INSPECTED_CHATS })
  const realPaths = new Map<string, Promise<string | undefined>>()
  const resolvePath = (path: string) => realPaths.getOrInsertComputed(path, () => realpath(path).catch(() => undefined))
  for (const { id, title, project, activity, archived, stopped } of chats) {
    if (!project || activity === 'idle' || archived || stopped || !chat.has(id)) continue
    const chatDirectory = chatProjects.getProject(id)?.directory
    if (chatDirectory && (await resolvePath(chatDirectory)) === realDirectory) return { id, title }
  }
  return undefined
}

export async function getWorktreeOffer(
  dependencies: Pick<ChangesDependencies, 'ctx' | 'chat' | 'chatProjects' | 'store'>,
  createGit: GitFactory,
  project: Project,
): Promise<ActionOutput<'worktree.getOffer'>> {
  if (!hasGitAncestor(project.directory)) return { isAvailable: false, isPreselected: false }
  try {
    const { baseBranch } = await resolveWorktreeBase(createGit, project)
    const busyChat = await findBusyChat(dependencies, project)
    const isPreselected = !!busyChat || dependencies.store.prefersWorktree(project.name)
    return { isAvailable: true, baseBranch, isPreselected, busyChat }
  } catch (error) {
    if (!isBackchannelError(error)) throw error
    return { isAvailable: false, isPreselected: false, reason: error.message }
  }
}
