// Connects the plugin to the life cycle of chats. None of it starts Git for a chat outside a repository.
import { existsSync } from 'node:fs'
import { ActivityChanged, ChatDeleted, DirectoryRequested, MessageAdded } from '../../contracts/index.ts'
import { PlanDirectory, ProjectChanged, StopRequested, ToolCalled } from '../../contracts/index.ts'
import type { DirectoryPlan, Project } from '../../contracts/index.ts'
import type { ChangesDependencies } from './dependencies.ts'
import { findLocation, getSnapshotsDirectory, hasGitAncestor } from './locations.ts'
import type { Preparations } from './preparation.ts'
import type { Runtime } from './runtime.ts'
import type { Summaries } from './summaries.ts'

export function registerTriggers(
  dependencies: Pick<ChangesDependencies, 'ctx' | 'db' | 'chat' | 'chatProjects' | 'store'>,
  loadRuntime: () => Promise<Runtime>,
  preparations: Preparations,
  summaries: Summaries,
): void {
  const { ctx, db, chat, store } = dependencies

  /** Runs `work` after the commit and after the responses that wait for it. */
  function runAfterCommit(chatId: string, work: () => unknown): void {
    const run = async (): Promise<unknown> => ctx.signal.aborted || work()
    const logFailure = (err: unknown): void => ctx.log.debug({ err, chatId }, 'tracking the changes failed')
    db.afterCommit(() => setImmediate(() => void run().catch(logFailure)))
  }

  async function planDirectory(project: Project, hasWorktree: boolean | undefined): Promise<DirectoryPlan> {
    const addWorktree = hasWorktree ? await (await loadRuntime()).planWorktree(project) : undefined
    return {
      apply(chatId) {
        if (hasWorktree !== undefined) store.savePreference(project.name, hasWorktree)
        addWorktree?.(chatId)
      },
      async waitUntilCreated(chatId) {
        await preparations.resumePreparation(chatId)?.created
      },
    }
  }

  ctx.on(PlanDirectory, ({ project, worktree }) =>
    worktree || hasGitAncestor(project.directory) ? { plan: planDirectory(project, worktree) } : undefined,
  )
  ctx.on(DirectoryRequested, ({ chatId, waitFor }) => {
    const preparation = preparations.resumePreparation(chatId)
    if (preparation) waitFor(preparation.ready)
  })

  ctx.on(ProjectChanged, ({ chatId }) => {
    const worktree = store.findWorktree(chatId)
    if (worktree) {
      const text = `The project changed, so this chat left its worktree. ${worktree.root} and the branch ${worktree.branch} are kept.`
      chat.postEntry(chatId, { role: 'warning', text })
    }
    store.removeDirectory(chatId)
    db.afterCommit(() => {
      summaries.removeChat(chatId)
      if (worktree) void preparations.stopSetup(chatId)
      const location = chat.has(chatId) && findLocation(dependencies, chatId)
      if (!location || location.worktree) return
      preparations.startPreparation(chatId, async () => {
        const { inspector } = await loadRuntime()
        await inspector.removeSnapshots(chatId)
        return inspector.recordChatStart(chatId)
      })
    })
    chat.refresh(chatId)
  })

  ctx.on(ActivityChanged, ({ chatId, activity }) => {
    if (activity !== 'working') return runAfterCommit(chatId, () => summaries.refreshNow(chatId))
    const startedAt = Date.now()
    runAfterCommit(chatId, async () => {
      if (!findLocation(dependencies, chatId)) return
      await preparations.resumePreparation(chatId)?.created
      await (await loadRuntime()).inspector.recordTurnStart(chatId, startedAt)
    })
  })
  ctx.on(ToolCalled, ({ chatId }) => summaries.refreshLater(chatId))
  ctx.on(MessageAdded, ({ chatId, message }) => {
    if (message.role === 'agent') summaries.refreshLater(chatId)
  })

  ctx.on(StopRequested, ({ chatId }) => void preparations.stopSetup(chatId))
  ctx.on(ChatDeleted, ({ chatId }) => {
    db.afterCommit(() => summaries.removeChat(chatId))
    runAfterCommit(chatId, async () => {
      await preparations.stopSetup(chatId)
      if (existsSync(getSnapshotsDirectory(ctx.kernel.home, chatId)))
        await (await loadRuntime()).inspector.removeSnapshots(chatId)
    })
  })
}
