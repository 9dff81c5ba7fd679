// One chat's Git working tree, with the caches that make a repeated listing cheap.
import { hash } from 'node:crypto'
import { finishInterruptedCommits } from './commit-index.ts'
import { createComparisonCache, type CompareTrees } from './git/comparisons.ts'
import { createHookedGit } from './git/hooks.ts'
import { openObjectStore, type ObjectStore } from './git/object-store.ts'
import { countCommits, openRepository, resolveCommit, type Repository } from './git/repository.ts'
import type { Git, GitFactory } from './git/run.ts'
import { createScanner, type Scan } from './git/scanner.ts'
import type { ChatLocation } from './locations.ts'

export interface Divergence {
  mergeBase: string
  unmergedCommitCount: number
}

export interface Checkout extends ChatLocation {
  repository: Repository
  /** As `repository.write`, for a command that must run the owner's hooks. */
  writeWithHooks: Git
  objects: ObjectStore
  emptyTree: string
  scan(): Promise<Scan>
  compareTrees: CompareTrees
  /** The tip of the worktree's base branch. `undefined` without a worktree, or if that branch was deleted. */
  resolveBase(): Promise<string | undefined>
  getDivergence(base: string, head: string): Promise<Divergence | undefined>
}

export async function openCheckout(
  createGit: GitFactory,
  location: ChatLocation,
  snapshotsDirectory: string,
): Promise<Checkout> {
  const { directory, worktree } = location
  const repository = await openRepository(createGit, worktree?.root ?? directory)
  const objects = await openObjectStore(createGit, snapshotsDirectory, repository)
  let cachedDivergence: { key: string; divergence: Divergence | undefined } | undefined

  async function readDivergence(base: string, head: string): Promise<Divergence | undefined> {
    if (base === head) return { mergeBase: head, unmergedCommitCount: 0 }
    const [{ text: mergeBase }, unmergedCommitCount] = await Promise.all([
      repository.read(['merge-base', base, head], { allowedExitCodes: [1] }),
      countCommits(repository, [head, `^${base}`]),
    ])
    return mergeBase ? { mergeBase, unmergedCommitCount } : undefined
  }

  const checkout: Checkout = {
    ...location,
    repository,
    writeWithHooks: async (...args) =>
      (await createHookedGit(createGit, repository.root, worktree?.projectDirectory))(...args),
    objects,
    emptyTree: hash(repository.objectFormat, 'tree 0\0'),
    scan: createScanner(repository, objects, repository.prefix),
    compareTrees: createComparisonCache(objects),
    resolveBase: async () => worktree && resolveCommit(repository, `refs/heads/${worktree.baseBranch}`),
    async getDivergence(base, head) {
      if (cachedDivergence?.key !== base + head)
        cachedDivergence = { key: base + head, divergence: await readDivergence(base, head) }
      return cachedDivergence.divergence
    },
  }
  await finishInterruptedCommits(checkout)
  return checkout
}
