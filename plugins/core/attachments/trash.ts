// Keeps the files of a trashed message restorable. Their records are held only in memory, and their bytes in `trash/`.
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { BackchannelError, type Logger } from '../../../kernel/index.ts'
import { TRASH_UNDO_MS, type Clock, type Db } from '../../contracts/index.ts'
import type { AttachmentPaths } from './paths.ts'
import type { AttachmentStore, StoredFile } from './store.ts'

/** The margin keeps the files from expiring before their message. */
const RETENTION_MS = TRASH_UNDO_MS + 1000

export interface Trash {
  /** Removes the files from the database. Runs inside a transaction. */
  discard: (ids: string[]) => void
  /** Reverses `discard`. Runs inside a transaction, and throws if a file has expired. */
  restore: (ids: string[]) => void
  /** Deletes the trashed files of `chatId` once the current transaction commits. */
  purgeChat: (chatId: string) => void
  clear: () => Promise<void>
}

interface TrashDependencies {
  db: Db
  clock: Clock
  store: AttachmentStore
  paths: AttachmentPaths
  log: Logger
}

export function createTrash({ db, clock, store, paths, log }: TrashDependencies): Trash {
  const entries = new Map<string, { file: StoredFile; cancelExpiry: () => void }>()

  const getPaths = (id: string): { livePath: string; trashPath: string }[] => [
    { livePath: paths.getUploadPath(id), trashPath: join(paths.trashDirectory, id) },
    { livePath: paths.getThumbnailPath(id), trashPath: join(paths.trashDirectory, `${id}.thumbnail`) },
  ]

  function moveToTrash(id: string): void {
    // A later write in the same commit may have restored the file.
    if (store.get(id)) return
    mkdirSync(paths.trashDirectory, { recursive: true, mode: 0o700 })
    for (const { livePath, trashPath } of getPaths(id)) {
      if (existsSync(livePath)) renameSync(livePath, trashPath)
    }
  }

  function purgeFile(id: string): void {
    entries.get(id)?.cancelExpiry()
    entries.delete(id)
    try {
      for (const { livePath, trashPath } of getPaths(id)) {
        rmSync(trashPath, { force: true })
        // A failed move, or a restore that was rolled back, leaves the file at `livePath` without a row.
        if (!store.get(id)) rmSync(livePath, { force: true })
      }
    } catch (err) {
      log.warn({ err, id }, 'deleting a trashed attachment failed; it is retried at the next start')
    }
  }

  function discardFile(id: string): void {
    const file = store.get(id)
    if (!file) return
    store.remove(id)
    entries.get(id)?.cancelExpiry()
    entries.set(id, { file, cancelExpiry: clock.after(RETENTION_MS, () => purgeFile(id)) })
    db.afterCommit(() => moveToTrash(id))
  }

  /** The entry stays until it expires, so that a restore that is rolled back can be retried. */
  function restoreFile(id: string): void {
    const entry = entries.get(id)
    if (!entry) {
      const message = `Attachment ${id} cannot be restored: trashed files are deleted after five minutes or a restart.`
      throw new BackchannelError('not_found', 'unknown_attachment', message)
    }
    store.add(entry.file, clock.now())
    // Moved before the commit, so that a crash cannot leave a row whose file is still in the trash.
    for (const { livePath, trashPath } of getPaths(id)) {
      if (existsSync(trashPath)) renameSync(trashPath, livePath)
    }
  }

  return {
    discard: (ids) => ids.forEach(discardFile),
    restore: (ids) => ids.forEach(restoreFile),
    purgeChat(chatId) {
      for (const [id, { file }] of entries) {
        if (file.chatId === chatId) db.afterCommit(() => purgeFile(id))
      }
    },
    async clear() {
      for (const { cancelExpiry } of entries.values()) cancelExpiry()
      entries.clear()
      await rm(paths.trashDirectory, { recursive: true, force: true })
    },
  }
}
