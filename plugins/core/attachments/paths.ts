import { existsSync, readdirSync, renameSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { createDataSubdirectory } from '../../lib/directories.ts'
import { getChatDirectory } from '../../lib/paths.ts'
import type { StoredFile } from './store.ts'

export interface AttachmentPaths {
  /** The path of a file until its message is released. It is outside `chats/`, whose paths agents receive. */
  getUploadPath(id: string): string
  getThumbnailPath(id: string): string
  /** Holds the files of trashed messages until their undo period ends. Backups exclude it. */
  trashDirectory: string
  /** Returns the file's current path. A released file that is still in `uploads/` is first moved to its chat. */
  resolveFilePath(file: StoredFile): string
  createDirectories(): void
  /** Deletes the upload and the thumbnail of `id`. */
  deleteFiles(id: string): Promise<unknown>
  /** The ids of all uploads and thumbnails on disk. */
  listIdsOnDisk(): string[]
}

export function createAttachmentPaths(dataDirectory: string): AttachmentPaths {
  const uploadDirectory = join(dataDirectory, 'uploads')
  const thumbnailDirectory = join(dataDirectory, 'thumbnails')
  const directories = [uploadDirectory, thumbnailDirectory]
  const getUploadPath = (id: string): string => join(uploadDirectory, id)

  return {
    getUploadPath,
    getThumbnailPath: (id) => join(thumbnailDirectory, id),
    trashDirectory: join(dataDirectory, 'trash'),
    resolveFilePath({ chatId, state, fileName, attachment: { id } }) {
      const uploadPath = getUploadPath(id)
      const releasedPath = join(getChatDirectory(dataDirectory, chatId), 'attachments', fileName)
      // Checked before `state`: a backup may have copied the database before a release, and the file after it.
      if (!existsSync(uploadPath)) return releasedPath
      if (state !== 'released') return uploadPath
      try {
        createDataSubdirectory(dataDirectory, dirname(releasedPath))
        renameSync(uploadPath, releasedPath)
        return releasedPath
      } catch {
        // On a full disk the file is served from `uploadPath`, and the next call retries the move.
        return uploadPath
      }
    },
    createDirectories() {
      for (const directory of directories) createDataSubdirectory(dataDirectory, directory)
    },
    deleteFiles: (id) => Promise.all(directories.map((directory) => rm(join(directory, id), { force: true }))),
    listIdsOnDisk: () =>
      directories.filter((directory) => existsSync(directory)).flatMap((directory) => readdirSync(directory)),
  }
}
