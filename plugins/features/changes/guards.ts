// The conditions that an owner action checks before it writes to a repository.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { BackchannelError } from '../../../kernel/index.ts'
import type { FileChange } from './git/diff.ts'
import { findOperation, type Repository } from './git/repository.ts'
import type { ChatState } from './inspector.ts'
import { listScopeChanges } from './listing.ts'

export function assertNoOperation(repository: Repository, allowedOperation?: 'merge'): void {
  const operation = findOperation(repository)
  const lockFile = join(repository.gitDirectory, 'index.lock')
  let message: string | undefined
  if (existsSync(lockFile)) message = `Another Git command is running. Retry, or delete ${lockFile} if none is.`
  if (operation && operation !== allowedOperation)
    message = `A ${operation} is in progress in ${repository.root}. Finish or abort it first.`
  if (message) throw new BackchannelError('conflict', 'operation_in_progress', message)
}

export function requireBranch({ scan }: ChatState): string {
  if (scan.branch) return scan.branch
  throw new BackchannelError('conflict', 'detached_head', 'HEAD is detached. Check out a branch first.')
}

/** Git would otherwise derive an address from the host name. */
export async function assertIdentity({ write }: Repository): Promise<void> {
  const args = ['-c', 'user.useConfigOnly=true', 'var', 'GIT_COMMITTER_IDENT']
  if ((await write(args, { allowedExitCodes: 'any' })).exitCode === 0) return
  const message = 'Git has no identity for commits. Set user.name and user.email with git config, then retry.'
  throw new BackchannelError('conflict', 'no_git_identity', message)
}

/** Returns the uncommitted changes of `paths`, by default all. */
export async function selectUncommitted(state: ChatState, paths?: string[]): Promise<FileChange[]> {
  const changes = await listScopeChanges(state, 'uncommitted')
  if (!paths) return changes
  const selectedPaths = new Set(paths)
  const [missingPath] = selectedPaths.difference(new Set(changes.flatMap(({ file }) => [file.path, file.oldPath])))
  if (missingPath !== undefined)
    throw new BackchannelError('conflict', 'no_changes', `"${missingPath}" has no uncommitted changes.`)
  return changes.filter(({ file }) => selectedPaths.has(file.path) || selectedPaths.has(file.oldPath!))
}
