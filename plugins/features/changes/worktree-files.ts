// Checks a worktree out, and removes it.
import { hash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, realpath } from 'node:fs/promises'
import { basename, dirname, join, resolve } from 'node:path'
import {
  countCommits,
  listWorktrees,
  openRepository,
  readConfig,
  resolveCommit,
  type Repository,
} from './git/repository.ts'
import { decodePath, splitRecords } from './git/paths.ts'
import { refreshFilteredFiles } from './git/filters.ts'
import type { GitFactory } from './git/run.ts'
import { readStatus } from './git/status.ts'
import type { ChatState } from './inspector.ts'
import { listScopeChanges } from './listing.ts'
import type { Worktree } from './store.ts'

export interface WorktreeLoss {
  revision: string
  uncommittedCount: number
  unmergedCommitCount: number
}

/** Removes the directory with Git's record of it. Unlike `git worktree prune`, it does not affect other worktrees. */
async function unregisterWorktree(repository: Repository, { root }: Worktree): Promise<void> {
  await mkdir(dirname(root), { recursive: true, mode: 0o700 })
  const realRoot = join(await realpath(dirname(root)), basename(root))
  if ((await listWorktrees(repository)).some(({ directory }) => resolve(directory) === realRoot))
    await repository.write(['worktree', 'remove', '--force', '--force', realRoot])
}

/** Call it only if the worktree has no work in it: it is missing, or its checkout was interrupted. */
export async function checkOutWorktree(createGit: GitFactory, worktree: Worktree): Promise<void> {
  const { projectDirectory, root, branch, startCommit } = worktree
  const repository = await openRepository(createGit, projectDirectory)
  await unregisterWorktree(repository, worktree)
  const hasBranch = await resolveCommit(repository, `refs/heads/${branch}`)
  const target = hasBranch ? [root, branch] : ['--no-track', '-b', branch, root, startCommit]
  await repository.write(['worktree', 'add', '--quiet', ...target], { hasWatchdog: true })
  await refreshFilteredFiles(createGit(root))
}

/** Lists the work that exists only in the submodules and nested repositories of `repository`, at any depth. */
async function listSubmoduleWork(
  createGit: GitFactory,
  repository: Repository,
): Promise<Omit<WorktreeLoss, 'revision'>[]> {
  const [tracked, untracked] = await Promise.all([
    repository.read(['ls-files', '--stage', '-z']),
    repository.read(['ls-files', '--others', '--exclude-standard', '-z']),
  ])
  const rawPaths = [
    ...splitRecords(tracked.stdout)
      .filter((record) => record.startsWith('160000 '))
      .map((record) => record.slice(record.indexOf('\t') + 1)),
    ...splitRecords(untracked.stdout).filter((rawPath) => rawPath.endsWith('/')),
  ]
  const submoduleCounts: Omit<WorktreeLoss, 'revision'>[] = []
  for (const rawPath of rawPaths) {
    const directory = join(repository.root, decodePath(rawPath))
    if (!existsSync(join(directory, '.git'))) continue
    const submodule = await openRepository(createGit, directory)
    const { entries } = await readStatus(submodule, await readConfig(submodule))
    const unmergedCommitCount = await countCommits(submodule, ['HEAD', '--branches', '--not', '--remotes'])
    submoduleCounts.push(
      { uncommittedCount: entries.length, unmergedCommitCount },
      ...(await listSubmoduleWork(createGit, submodule)),
    )
  }
  return submoduleCounts
}

/** Without `state`, the worktree is missing, and only its branch can be lost. */
export async function measureLoss(createGit: GitFactory, worktree: Worktree, state?: ChatState): Promise<WorktreeLoss> {
  const repository = state?.checkout.repository ?? (await openRepository(createGit, worktree.projectDirectory))
  const tip = await resolveCommit(repository, `refs/heads/${worktree.branch}`)
  // A branch that the agent switched to is kept, but the commits of a detached `HEAD` are not.
  const tips = [tip, state?.scan.branch ? undefined : state?.scan.head].filter((commit) => commit !== undefined)
  let unmergedCommitCount =
    tips.length && (await countCommits(repository, [...tips, `^refs/heads/${worktree.baseBranch}`]))
  let uncommittedCount = state ? (await listScopeChanges(state, 'uncommitted')).length : 0
  for (const submoduleCount of state ? await listSubmoduleWork(createGit, repository) : []) {
    uncommittedCount += submoduleCount.uncommittedCount
    unmergedCommitCount += submoduleCount.unmergedCommitCount
  }
  const identity = JSON.stringify([state?.scan.revision, tip, uncommittedCount, unmergedCommitCount])
  return {
    revision: hash('sha256', identity).slice(0, 32),
    uncommittedCount,
    unmergedCommitCount,
  }
}

export async function removeWorktree(createGit: GitFactory, worktree: Worktree): Promise<void> {
  const repository = await openRepository(createGit, worktree.projectDirectory)
  await unregisterWorktree(repository, worktree)
  // Git refuses if the owner has checked the branch out elsewhere, and then it stays.
  await repository.write(['branch', '--quiet', '--delete', '--force', worktree.branch], { allowedExitCodes: [1] })
}
