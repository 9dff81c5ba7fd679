import { existsSync } from 'node:fs'
import { BackchannelError } from '../../../../kernel/index.ts'
import { formatOutput, type Git, type GitFactory, type GitResult } from './run.ts'
import { buildConfigVariables } from './variables.ts'

/** `git` must run with the owner's configuration. */
export const resolveHooksDirectory = async (git: Git): Promise<string> =>
  (await git(['rev-parse', '--path-format=absolute', '--git-path', 'hooks'])).text

export const buildHookVariables = (hooksDirectory: string) => buildConfigVariables([['core.hooksPath', hooksDirectory]])

/**
 * Returns the runner for an owner action in the worktree `root`. A relative `core.hooksPath` may name an ignored
 * directory, as Husky's does. The worktree lacks it, so Git would run no hook. Then the project's hooks are used.
 */
export async function createHookedGit(createGit: GitFactory, root: string, projectDirectory?: string): Promise<Git> {
  const git = createGit(root)
  if (!projectDirectory || existsSync(await resolveHooksDirectory(git))) return git
  return createGit(root, buildHookVariables(await resolveHooksDirectory(createGit(projectDirectory))))
}

/** `outcome` is the message's first sentence. */
export function assertCommitAccepted(result: GitResult, outcome: string): void {
  if (result.exitCode === 0) return
  const output = formatOutput(result) || 'A hook failed without output.'
  throw new BackchannelError('conflict', 'commit_failed', `${outcome} Git or a hook said:\n${output}`)
}
