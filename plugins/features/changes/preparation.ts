// Prepares a chat's directory before its agent starts. A worktree's progress is in its row, so a restart resumes it.
import { getErrorMessage } from '../../../kernel/index.ts'
import type { ChangesDependencies } from './dependencies.ts'
import type { ChatState } from './inspector.ts'
import { isCheckedOut } from './locations.ts'
import type { Runtime } from './runtime.ts'
import type { Worktree } from './store.ts'

interface Preparation {
  /** The files can be read. Resolves with their state if the preparation has read it. It never rejects. */
  created: Promise<ChatState | void>
  /** The setup command has ended too. It never rejects. */
  ready: Promise<void>
  controller: AbortController
}

export type Preparations = ReturnType<typeof createPreparations>

export function createPreparations(
  { ctx, db, chat, store }: Pick<ChangesDependencies, 'ctx' | 'db' | 'chat' | 'store'>,
  loadRuntime: () => Promise<Runtime>,
  onProgress: (chatId: string) => void,
) {
  const preparations = new Map<string, Preparation>()

  // A checkout may have finished since the backup, and repeating it would delete the work that followed.
  db.afterRestore(ctx.name, () => {
    for (const worktree of store.listUnpreparedWorktrees())
      store.setWorktreeState(worktree.chatId, isCheckedOut(worktree) ? 'setup' : 'ready')
  })

  async function saveState({ chatId }: Worktree, state: Worktree['state'], warning?: string): Promise<void> {
    ctx.signal.throwIfAborted()
    await db.writeWithRetry(() => {
      store.setWorktreeState(chatId, state)
      if (warning && chat.has(chatId)) chat.postEntry(chatId, { role: 'warning', text: warning })
    })
    onProgress(chatId)
  }

  async function checkOut(worktree: Worktree): Promise<void> {
    if (worktree.state !== 'checkout') return
    try {
      await (await loadRuntime()).checkOutWorktree(worktree)
    } catch (error) {
      // Git keeps the checkout if only its `post-checkout` hook fails.
      if (isCheckedOut(worktree))
        return saveState(worktree, 'setup', `The worktree was created with an error. ${getErrorMessage(error)}`)
      return saveState(worktree, 'ready', `The worktree could not be created. ${getErrorMessage(error)}`)
    }
    await saveState(worktree, 'setup')
  }

  async function runSetup(chatId: string, signal: AbortSignal): Promise<void> {
    const worktree = store.findWorktree(chatId)
    if (worktree?.state !== 'setup') return
    const failure = await (await loadRuntime()).runSetupCommand(worktree, AbortSignal.any([signal, ctx.signal]))
    await saveState(worktree, 'ready', failure && `The setup command ${failure}, so the worktree may be incomplete.`)
  }

  /** `createFiles` runs once any earlier preparation of the chat has ended. */
  function startPreparation(chatId: string, createFiles: () => Promise<ChatState | void>): Preparation {
    const logFailure = (err: unknown): void => {
      if (!ctx.signal.aborted) ctx.log.warn({ err, chatId }, 'preparing the directory failed')
    }
    const controller = new AbortController()
    const created = Promise.resolve(preparations.get(chatId)?.ready).then(createFiles).catch(logFailure)
    const ready = created
      .then(() => runSetup(chatId, controller.signal))
      .catch(logFailure)
      .finally(() => preparations.get(chatId)?.ready === ready && preparations.delete(chatId))
    preparations.set(chatId, { created, ready, controller })
    return preparations.get(chatId)!
  }

  /** Returns the preparation in progress, and resumes one that a restart interrupted. */
  function resumePreparation(chatId: string): Preparation | undefined {
    if (preparations.has(chatId)) return preparations.get(chatId)
    const worktree = store.findWorktree(chatId)
    return worktree && worktree.state !== 'ready' ? startPreparation(chatId, () => checkOut(worktree)) : undefined
  }

  return {
    startPreparation,
    resumePreparation,
    async stopSetup(chatId: string): Promise<void> {
      const preparation = preparations.get(chatId)
      preparation?.controller.abort()
      await preparation?.ready
    },
  }
}
