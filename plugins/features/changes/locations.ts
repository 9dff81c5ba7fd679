import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { BackchannelError } from '../../../kernel/index.ts'
import { getWorkspaceRoot } from '../../lib/workspaces.ts'
import type { ChangesDependencies } from './dependencies.ts'
import type { Worktree } from './store.ts'

export interface ChatLocation {
  directory: string
  worktree?: Worktree
}

/** Outside the data directory, so that a backup does not copy the project's files. */
export const getSnapshotsDirectory = (dataDirectory: string, chatId: string): string =>
  join(getWorkspaceRoot(dataDirectory), 'snapshots', chatId)

/** Whether `directory` or an ancestor has a `.git`. It starts no process. */
export function hasGitAncestor(directory: string): boolean {
  const parent = dirname(directory)
  return existsSync(join(directory, '.git')) || (parent !== directory && hasGitAncestor(parent))
}

export const isCheckedOut = ({ root }: Worktree): boolean => existsSync(join(root, '.git'))

/** Returns `undefined` if the chat has no directory that may be in Git. Throws if there is no such chat. */
export function findLocation(
  { store, chatProjects }: Pick<ChangesDependencies, 'store' | 'chatProjects'>,
  chatId: string,
): ChatLocation | undefined {
  const project = chatProjects.getProject(chatId)
  const worktree = store.findWorktree(chatId)
  if (worktree) return { directory: worktree.directory, worktree }
  return project && hasGitAncestor(project.directory) ? { directory: project.directory } : undefined
}

export const createNoWorktreeError = (): BackchannelError =>
  new BackchannelError('conflict', 'no_worktree', 'This chat has no worktree and branch of its own.')
