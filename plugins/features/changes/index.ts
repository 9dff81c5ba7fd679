import { BackchannelError, definePlugin, optional } from '../../../kernel/index.ts'
import { InboxContributors, changeActions, commentActions, gitActions, worktreeActions } from '../../contracts/index.ts'
import { Changes, Chat, ChatDetails, ChatProjects, Clock, Db, OwnerActions, OwnerApi } from '../../contracts/index.ts'
import { Programs, Projects, Timeline, type OwnerAction } from '../../contracts/index.ts'
import { WorktreesConfig } from './config.ts'
import type { ChangesDependencies } from './dependencies.ts'
import { createPreparations } from './preparation.ts'
import type { Runtime } from './runtime.ts'
import { openStore } from './store.ts'
import { createSummaries } from './summaries.ts'
import { registerTriggers } from './triggers.ts'

const actionSpecs = { ...changeActions, ...commentActions, ...gitActions, ...worktreeActions }

/** Names a full disk, which would otherwise be an internal error. */
function rethrowFileError(error: NodeJS.ErrnoException): never {
  if (error.code !== 'ENOSPC' && error.code !== 'EDQUOT') throw error
  const hint = 'Check that the disks of the project and of the data directory have free space, then try again.'
  throw new BackchannelError('unavailable', 'storage_unavailable', `${error.message}. ${hint}`)
}

export default definePlugin({
  name: 'changes',
  provides: Changes,
  needs: {
    db: Db,
    clock: Clock,
    ownerApi: OwnerApi,
    chat: Chat,
    chatProjects: ChatProjects,
    projects: Projects,
    programs: optional(Programs),
    timeline: optional(Timeline),
  },
  config: { at: 'worktrees', schema: WorktreesConfig },
  setup(ctx, needs): Changes {
    const dependencies: ChangesDependencies = { ...needs, ctx, store: openStore(needs.db) }
    let runtime: Promise<Runtime> | undefined
    const loadRuntime = (): Promise<Runtime> =>
      (runtime ??= import('./runtime.ts').then((module) => module.createRuntime(dependencies, preparations, summaries)))

    const summaries = createSummaries(dependencies, async (chatId) => (await loadRuntime()).readTotals(chatId))
    const preparations = createPreparations(dependencies, loadRuntime, (chatId) => {
      if (!needs.chat.has(chatId)) return
      needs.chat.refresh(chatId)
      summaries.refreshNow(chatId)
    })
    registerTriggers(dependencies, loadRuntime, preparations, summaries)

    ctx.add(ChatDetails, { name: 'changes', of: summaries.getSummary })
    ctx.add(InboxContributors, {
      name: 'changes',
      getCompletionDetails: (chatId, goalRevision) =>
        goalRevision ? undefined : { changes: summaries.getSummary(chatId) },
    })
    for (const [name, spec] of Object.entries(actionSpecs)) {
      const run: OwnerAction['run'] = (input) =>
        loadRuntime()
          .then<unknown>(({ handlers }) => handlers[name as keyof typeof actionSpecs](input))
          .catch(rethrowFileError)
      ctx.add(OwnerActions, { name, ...spec, run })
    }
    return {
      createSnapshot: async (...args) => (await loadRuntime()).changes.createSnapshot(...args),
      listChangedFiles: async (...args) => (await loadRuntime()).changes.listChangedFiles(...args),
      getDiff: async (...args) => (await loadRuntime()).changes.getDiff(...args),
    }
  },
})
