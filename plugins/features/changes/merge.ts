// The merge is computed without a working tree, so a conflict changes nothing. The base branch is only fast-forwarded.
import { BackchannelError } from '../../../kernel/index.ts'
import type { ActionOutput } from '../../contracts/index.ts'
import { listWorktrees, openRepository, type Repository } from './git/repository.ts'
import { formatOutput, type GitFactory } from './git/run.ts'
import { assertIdentity, assertNoOperation, requireBranch, selectUncommitted } from './guards.ts'
import type { ChatState } from './inspector.ts'
import { createNoWorktreeError } from './locations.ts'
import { runMergeHooks } from './merge-hooks.ts'

const MAX_NAMED_PATHS = 20

async function createMergeCommit(createGit: GitFactory, state: ChatState, base: string, head: string): Promise<string> {
  const { repository, worktree } = state.checkout
  const { baseBranch, projectDirectory } = worktree!
  const args = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', base, head]
  const { text, exitCode } = await repository.write(args, { allowedExitCodes: [1] })
  const [tree, ...paths] = text.split('\0').filter(Boolean)
  if (exitCode !== 0) {
    const names = paths.slice(0, MAX_NAMED_PATHS).join(', ') + (paths.length > MAX_NAMED_PATHS ? ', …' : '')
    const message = `This branch conflicts with ${baseBranch} in ${names}. Nothing was changed.`
    throw new BackchannelError('conflict', 'merge_conflict', message, { paths })
  }
  await assertIdentity(repository)
  const merge = { base, tree: tree!, message: `Merge branch '${state.scan.branch}' into ${baseBranch}\n` }
  const message = await runMergeHooks(createGit, await openRepository(createGit, projectDirectory), merge)
  const { text: isSigned } = await repository.read(['config', '--type=bool', '--default=false', 'commit.gpgSign'])
  const commitArgs = [
    'commit-tree',
    isSigned === 'true' ? '--gpg-sign' : '--no-gpg-sign',
    '-p',
    base,
    '-p',
    head,
    tree!,
  ]
  return (await repository.write(commitArgs, { input: message })).text
}

async function fastForwardBranch(createGit: GitFactory, repository: Repository, branch: string, commit: string) {
  const baseWorktree = (await listWorktrees(repository)).find((worktree) => worktree.branch === branch)
  if (!baseWorktree) {
    // Unlike `update-ref`, `fetch` refuses a branch that is being rebased.
    const flags = ['--quiet', '--no-write-fetch-head', '--no-recurse-submodules', '--no-auto-gc', '--no-tags']
    const result = await repository.write(['fetch', ...flags, '.', `${commit}:refs/heads/${branch}`], {
      allowedExitCodes: 'any',
    })
    if (result.exitCode === 0) return
    const message = `${branch} is being rebased or has just moved, so nothing was merged. Git said:\n${formatOutput(result)}`
    throw new BackchannelError('conflict', 'operation_in_progress', message)
  }
  const baseRepository = await openRepository(createGit, baseWorktree.directory)
  assertNoOperation(baseRepository)
  // The empty setting cancels options such as `--squash`.
  const args = ['-c', `branch.${branch}.mergeOptions=`, 'merge', '--ff-only', '--no-autostash', '--no-overwrite-ignore']
  const result = await baseRepository.write([...args, '--quiet', commit], { allowedExitCodes: 'any' })
  if (result.exitCode === 0) return
  const output = formatOutput(result)
  if (!/would be (overwritten|removed)|would lose untracked/.test(output))
    throw new BackchannelError('conflict', 'git_failed', `Nothing was merged. Git said:\n${output}`)
  const message = `Nothing was merged, because ${baseRepository.root} has uncommitted changes in the same files:\n${output}`
  throw new BackchannelError('conflict', 'dirty_base', message)
}

export async function mergeIntoBase(createGit: GitFactory, state: ChatState): Promise<ActionOutput<'changes.merge'>> {
  const { checkout, scan } = state
  if (!checkout.worktree) throw createNoWorktreeError()
  const { baseBranch } = checkout.worktree
  assertNoOperation(checkout.repository)
  requireBranch(state)
  if ((await selectUncommitted(state)).length > 0)
    throw new BackchannelError('conflict', 'uncommitted_changes', 'Commit or discard the uncommitted changes first.')
  const base = await checkout.resolveBase()
  if (!base) throw new BackchannelError('conflict', 'unknown_branch', `The branch ${baseBranch} no longer exists.`)
  const divergence = scan.head ? await checkout.getDivergence(base, scan.head) : undefined
  if (!scan.head || divergence?.unmergedCommitCount === 0)
    throw new BackchannelError('conflict', 'no_changes', `${baseBranch} already has every commit of this branch.`)
  const commit = divergence?.mergeBase === base ? scan.head : await createMergeCommit(createGit, state, base, scan.head)
  await fastForwardBranch(createGit, checkout.repository, baseBranch, commit)
  return { commit, baseBranch }
}
