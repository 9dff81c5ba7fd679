// Everything that runs Git. It is imported on first use.
import { isBackchannelError } from '../../../kernel/index.ts'
import type { Changes, Project } from '../../contracts/index.ts'
import { createHandlers } from './actions.ts'
import type { ChangesDependencies } from './dependencies.ts'
import { readDiff } from './git/diff.ts'
import { pinTree } from './git/object-store.ts'
import { createGitFactory } from './git/run.ts'
import { createInspector, type ChatState } from './inspector.ts'
import { buildTotals, type ChangeTotals } from './listing.ts'
import type { Preparations } from './preparation.ts'
import { runSetupCommand } from './setup.ts'
import type { Worktree } from './store.ts'
import type { Summaries } from './summaries.ts'
import { createWorktreeHandlers } from './worktree-actions.ts'
import { checkOutWorktree } from './worktree-files.ts'
import { buildWorktree, resolveWorktreeBase } from './worktree-plan.ts'
import { createCommentHandlers } from './comments.ts'

const NO_REPOSITORY_CODES = new Set(['not_a_repository', 'git_unavailable', 'worktree_missing', 'invalid_directory'])

export type Runtime = ReturnType<typeof createRuntime>

function assertSnapshotId(snapshotId: string): void {
  if (!/^[\da-f]{40,64}$/.test(snapshotId)) throw new TypeError('snapshotId must be a result of createSnapshot')
}

export function createRuntime(dependencies: ChangesDependencies, preparations: Preparations, summaries: Summaries) {
  const { ctx, db, chat, chatProjects, store } = dependencies
  const createGit = createGitFactory(ctx)
  const inspector = createInspector(dependencies, createGit)

  async function getState(chatId: string): Promise<ChatState> {
    inspector.endTurnScanDelay(chatId)
    await preparations.resumePreparation(chatId)?.created
    return inspector.getState(chatId)
  }

  /** Shares a new chat's first scan, since another would compete with the start of its agent. */
  async function readTotals(chatId: string): Promise<ChangeTotals> {
    const initialState = await preparations.resumePreparation(chatId)?.created
    return buildTotals(initialState ?? (await inspector.getState(chatId)))
  }

  /** Also updates the chat's summary. */
  async function reviewState(chatId: string): Promise<ChatState> {
    const state = await getState(chatId)
    void buildTotals(state).then(
      (totals) => summaries.setTotals(chatId, totals),
      () => summaries.setTotals(chatId, undefined),
    )
    return state
  }

  const changes: Changes = {
    async createSnapshot(chatId) {
      try {
        const { checkout, scan } = await getState(chatId)
        await pinTree(checkout.objects, scan.tree, scan.tree)
        return scan.tree
      } catch (error) {
        if (isBackchannelError(error) && NO_REPOSITORY_CODES.has(error.code)) return undefined
        throw error
      }
    },
    async listChangedFiles(chatId, snapshotId) {
      assertSnapshotId(snapshotId)
      const { checkout, scan } = await getState(chatId)
      return (await checkout.compareTrees(snapshotId, scan.tree)).map(({ file }) => ({ ...file }))
    },
    async getDiff(chatId, snapshotId, maxBytes) {
      assertSnapshotId(snapshotId)
      const { checkout, scan } = await getState(chatId)
      return readDiff(checkout.objects, [snapshotId, scan.tree], maxBytes)
    },
  }

  return {
    changes,
    inspector,
    handlers: {
      ...createHandlers(createGit, reviewState),
      ...createCommentHandlers(dependencies),
      ...createWorktreeHandlers(dependencies, createGit, preparations, getState),
    },
    readTotals,
    checkOutWorktree: (worktree: Worktree) => checkOutWorktree(createGit, worktree),
    runSetupCommand: (worktree: Worktree, signal: AbortSignal) => runSetupCommand(dependencies, worktree, signal),
    /** Resolves with a function that gives a new chat its worktree, inside the transaction that creates it. */
    async planWorktree(project: Project): Promise<(chatId: string) => void> {
      const base = await resolveWorktreeBase(createGit, project)
      return (chatId) => {
        const worktree = buildWorktree(ctx.kernel.home, base, chat.summary(chatId))
        store.addWorktree(worktree)
        chatProjects.setDirectory(chatId, worktree.directory)
        db.afterCommit(() => preparations.resumePreparation(chatId))
      }
    },
  }
}
