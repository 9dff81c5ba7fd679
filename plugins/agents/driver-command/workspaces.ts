// The working directories of chats that have no project. Their files are deleted only on the owner's explicit choice.
import { existsSync, mkdirSync } from 'node:fs'
import { rm, rmdir } from 'node:fs/promises'
import { join } from 'node:path'
import { BackchannelError, getErrorMessage, type PluginContext } from '../../../kernel/index.ts'
import type { Chat, Db, Workspaces } from '../../contracts/index.ts'
import { getWorkspaceRoot } from '../../lib/workspaces.ts'
import { findLegacyWorkspace, moveWorkspace } from './legacy-workspaces.ts'
import { openWorkspaceStore } from './workspace-store.ts'

export interface WorkspaceService extends Workspaces {
  /** Returns the chat's workspace, and creates it if it does not exist. */
  ensureDirectory(chatId: string): string
  /** Call it inside the transaction that deletes the chat. The files stay until `agentStopped` resolves. */
  detach(chatId: string, options: { deleteFiles: boolean; agentStopped: Promise<unknown> }): void
}

export function createWorkspaces(ctx: PluginContext, db: Db, chat: Pick<Chat, 'listIds'>): WorkspaceService {
  const { home } = ctx.kernel
  const store = openWorkspaceStore(db)

  function getDirectory(chatId: string): string | undefined {
    const directory = findLegacyWorkspace(home, chatId) ?? store.getDirectory(chatId)
    return directory && existsSync(directory) ? directory : undefined
  }

  /** The default path may already exist after an old backup was restored. */
  function assignUnusedDirectory(chatId: string): string {
    const defaultDirectory = join(getWorkspaceRoot(home), chatId)
    let directory = defaultDirectory
    for (let suffix = 2; existsSync(directory); suffix++) directory = `${defaultDirectory}-${suffix}`
    db.transaction(() => store.setDirectory(chatId, directory))
    return directory
  }

  function moveLegacyWorkspace(chatId: string): void {
    const source = findLegacyWorkspace(home, chatId)
    if (!source) return
    try {
      moveWorkspace(source, assignUnusedDirectory(chatId))
    } catch (error) {
      const message = `The workspace ${source} could not be moved out of the data directory: ${getErrorMessage(error)}`
      throw new BackchannelError('conflict', 'workspace_not_moved', message)
    }
  }

  function moveLegacyWorkspaces(): void {
    let isComplete = true
    for (const chatId of chat.listIds()) {
      try {
        moveLegacyWorkspace(chatId)
      } catch (err) {
        isComplete = false
        ctx.log.warn({ err, chatId }, 'a workspace stays in the data directory until the next start')
      }
    }
    if (isComplete) db.transaction(store.completeUpgrade)
  }

  async function deleteDirectory(chatId: string): Promise<void> {
    try {
      await rm(store.getDirectory(chatId)!, { recursive: true, force: true, maxRetries: 3 })
      if (!ctx.signal.aborted) await db.write(() => store.remove(chatId))
    } catch (err) {
      ctx.log.warn({ err, chatId }, 'a workspace was not deleted; retrying at the next start')
    }
  }

  ctx.onReady(() => {
    for (const chatId of store.listDeletingChatIds()) void deleteDirectory(chatId)
  })
  // Runs before `onReady`, in which another plugin may already start an agent.
  if (store.isUpgradePending()) moveLegacyWorkspaces()

  return {
    getDirectory,

    ensureDirectory(chatId) {
      const directory = getDirectory(chatId) ?? assignUnusedDirectory(chatId)
      mkdirSync(directory, { recursive: true, mode: 0o700 })
      return directory
    },

    detach(chatId, { deleteFiles, agentStopped }) {
      // An error aborts the chat's deletion, which would also delete a legacy workspace.
      if (!deleteFiles) moveLegacyWorkspace(chatId)
      const directory = store.getDirectory(chatId)
      if (!directory) return
      if (deleteFiles) store.markDeleting(chatId)
      else store.remove(chatId)
      // `rmdir` removes only an empty directory.
      const cleanUpDirectory = (): Promise<void> =>
        deleteFiles ? deleteDirectory(chatId) : rmdir(directory).catch(() => {})
      db.afterCommit(() => void agentStopped.then(cleanUpDirectory))
    },
  }
}
