import { existsSync } from 'node:fs'
import { rmdir } from 'node:fs/promises'
import { isAbsolute, resolve } from 'node:path'
import { BackchannelError, getErrorMessage } from '../../../kernel/index.ts'
import type { ActionInput, Project } from '../../contracts/index.ts'
import { createActionClient } from '../../lib/action-client.ts'
import { expandTilde } from '../../lib/paths.ts'
import type { ChangesDependencies } from './dependencies.ts'
import type { GitFactory } from './git/run.ts'
import { assertRevision, type ChatState } from './inspector.ts'
import { createNoWorktreeError, isCheckedOut } from './locations.ts'
import { createKeyedMutex } from './mutex.ts'
import type { Preparations } from './preparation.ts'
import type { Worktree } from './store.ts'
import { measureLoss, removeWorktree, type WorktreeLoss } from './worktree-files.ts'
import { getWorktreeOffer } from './worktree-plan.ts'

/** Removes the directory of a missing worktree if it is empty. Any file in it is one that Git cannot account for. */
async function removeEmptyRoot({ root }: Worktree): Promise<void> {
  if (!existsSync(root)) return
  await rmdir(root).catch(() => {
    const message = `${root} has files, but is no longer a Git worktree. Move it away, then retry.`
    throw new BackchannelError('conflict', 'worktree_missing', message)
  })
}

export function createWorktreeHandlers(
  dependencies: Pick<ChangesDependencies, 'ctx' | 'db' | 'chat' | 'chatProjects' | 'projects' | 'store'>,
  createGit: GitFactory,
  preparations: Preparations,
  getState: (chatId: string) => Promise<ChatState>,
) {
  const { ctx, db, chat, projects, store } = dependencies
  const runExclusive = createKeyedMutex()

  async function findWorktree(chatId: string): Promise<Worktree | undefined> {
    await preparations.resumePreparation(chat.summary(chatId).id)?.created
    return store.findWorktree(chatId)
  }

  function resolveOfferProject({ project, directory }: ActionInput<'worktree.getOffer'>): Project {
    if (project !== undefined) return projects.resolveProject(project)
    const path = expandTilde(directory?.trim() ?? '')
    if (!isAbsolute(path) || path.includes('\0'))
      throw new BackchannelError('invalid', 'invalid_input', 'Give a project, or the full path of a directory.')
    const knownProject = projects.listProjects().find((candidate) => candidate.directory === resolve(path))
    return knownProject ?? { name: path, directory: path }
  }

  const getLoss = async (worktree: Worktree): Promise<WorktreeLoss> =>
    measureLoss(createGit, worktree, isCheckedOut(worktree) ? await getState(worktree.chatId) : undefined)

  const withWorktree = (chatId: string, work: (worktree: Worktree) => Promise<void>) =>
    runExclusive(chatId, async () => {
      const worktree = await findWorktree(chatId)
      if (!worktree) throw createNoWorktreeError()
      await work(worktree)
      return {}
    })

  return {
    'worktree.getOffer': (input: ActionInput<'worktree.getOffer'>) =>
      getWorktreeOffer(dependencies, createGit, resolveOfferProject(input)),

    async 'worktree.get'({ chatId }: ActionInput<'worktree.get'>) {
      const worktree = await findWorktree(chatId)
      if (!worktree) return {}
      const { root, branch, baseBranch } = worktree
      return { worktree: { directory: root, branch, baseBranch, ...(await getLoss(worktree)) } }
    },

    'worktree.deleteWithChat': ({ chatId, expectedRevision }: ActionInput<'worktree.deleteWithChat'>) =>
      withWorktree(chatId, async (worktree) => {
        assertRevision((await getLoss(worktree)).revision, expectedRevision)
        if (!isCheckedOut(worktree)) await removeEmptyRoot(worktree)
        // The chat is deleted first, which ends its agent. A crash in between leaves the worktree.
        await createActionClient(ctx)('chat.delete', { chatId })
        await preparations.stopSetup(chatId)
        await removeWorktree(createGit, worktree).catch((error: unknown) => {
          const message = `The chat was deleted, but ${worktree.root} was not. ${getErrorMessage(error)}`
          throw new BackchannelError('conflict', 'git_failed', message)
        })
      }),

    'worktree.restore': ({ chatId }: ActionInput<'worktree.restore'>) =>
      withWorktree(chatId, async (worktree) => {
        if (isCheckedOut(worktree)) return
        await removeEmptyRoot(worktree)
        await preparations.stopSetup(chatId)
        await db.write(() => store.setWorktreeState(chatId, 'checkout'))
        await preparations.resumePreparation(chatId)?.created
        await getState(chatId)
      }),
  }
}
