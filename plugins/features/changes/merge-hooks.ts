// Runs the hooks that `git merge` runs for a merge commit, without changing a checkout.
import { existsSync } from 'node:fs'
import { readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { assertCommitAccepted, buildHookVariables, resolveHooksDirectory } from './git/hooks.ts'
import type { Repository } from './git/repository.ts'
import type { Git, GitFactory } from './git/run.ts'

interface PendingMerge {
  /** The base branch's commit. */
  base: string
  tree: string
  message: string
}

async function runHook(git: Git, name: string, ...args: string[]): Promise<void> {
  const options = { variables: { GIT_EDITOR: ':' }, allowedExitCodes: 'any' } as const
  assertCommitAccepted(
    await git(['hook', 'run', '--ignore-missing', name, '--', ...args], options),
    'Nothing was merged.',
  )
}

/** The hook gets a temporary worktree, in which `HEAD` is `base` and the merged files are staged. */
async function runPreMergeHook(
  createGit: GitFactory,
  project: Repository,
  { base, tree }: PendingMerge,
): Promise<void> {
  const hooksDirectory = await resolveHooksDirectory(project.write)
  if (!existsSync(join(hooksDirectory, 'pre-merge-commit'))) return
  // Below the project, where a hook still resolves its `node_modules`. The next merge removes what a crash leaves.
  const directory = join(project.commonDirectory, 'backchannel-merge')
  const removeWorktree = async (): Promise<void> => {
    await rm(directory, { recursive: true, force: true })
    await project.write(['worktree', 'remove', '--force', '--force', directory], { allowedExitCodes: 'any' })
  }
  await removeWorktree()
  try {
    await project.write(['worktree', 'add', '--quiet', '--no-checkout', '--detach', directory, base])
    const git = createGit(directory, buildHookVariables(hooksDirectory))
    await git(['read-tree', '--reset', '-u', '--no-recurse-submodules', tree])
    await runHook(git, 'pre-merge-commit')
  } finally {
    await removeWorktree()
  }
}

/** Returns the message as the hooks left it. It must not run twice at once for one repository. */
export async function runMergeHooks(createGit: GitFactory, project: Repository, merge: PendingMerge): Promise<string> {
  await runPreMergeHook(createGit, project, merge)
  const messageFile = join(project.gitDirectory, 'BACKCHANNEL_MERGE_MSG')
  try {
    await writeFile(messageFile, merge.message)
    await runHook(project.write, 'prepare-commit-msg', messageFile, 'merge')
    await runHook(project.write, 'commit-msg', messageFile)
    return await readFile(messageFile, 'utf8')
  } finally {
    await rm(messageFile, { force: true })
  }
}
