import { hash, randomUUID } from 'node:crypto'
import { appendFile, open, rename } from 'node:fs/promises'
import { BackchannelError, isBackchannelError, getErrorMessage } from '../../../kernel/index.ts'
import type { Attachment, Chat, Clock, Db, Upload } from '../../contracts/index.ts'
import { TEXT_MIME_TYPE, detectFileType } from './content.ts'
import { createThumbnail } from './images.ts'
import type { AttachmentPaths } from './paths.ts'
import type { AgentFileSource, AttachmentStore } from './store.ts'

const MAX_FILE_BYTES = 128 * 1024 * 1024
/** A file is synced incrementally, because one long sync would block every database commit. */
const SYNC_INTERVAL_BYTES = 4 * 1024 * 1024
const MAX_NAME_LENGTH = 255

/** Stores a file as a draft of its chat. */
export type UploadHandler = (upload: Upload, source?: AgentFileSource) => Promise<Attachment>

function assertSizeWithinLimit(size: number, name: string): void {
  if (size > MAX_FILE_BYTES)
    throw new BackchannelError('too_large', 'file_too_large', `“${name}” is over the limit of 128 MiB.`)
}

/** Replaces control and bidirectional characters, which could break a line or spoof another name. */
function sanitizeName(originalName: string): string {
  const name = originalName.replaceAll(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, ' ').trim() || 'file'
  // The truncation is in the middle, to preserve the extension.
  return (
    name.length > MAX_NAME_LENGTH ? `${name.slice(0, MAX_NAME_LENGTH - 21)}…${name.slice(-20)}` : name
  ).toWellFormed()
}

async function writeUpload(bytes: Upload['bytes'], path: string, name: string): Promise<number> {
  await using file = await open(path, 'wx', 0o600)
  let size = 0
  for await (const chunk of bytes) {
    size += chunk.length
    assertSizeWithinLimit(size, name)
    await file.appendFile(chunk)
    if (size % SYNC_INTERVAL_BYTES < chunk.length) await file.datasync()
  }
  if (size === 0) throw new BackchannelError('invalid', 'empty_file', `“${name}” is empty.`)
  return size
}

async function moveDurably(sourcePath: string, targetPath: string): Promise<void> {
  await rename(sourcePath, targetPath)
  await appendFile(targetPath, '', { flush: true })
}

function toStorageError(name: string, error: unknown): BackchannelError {
  const hint = "Check the disk that holds Backchannel's data directory, then try again."
  return isBackchannelError(error)
    ? error
    : new BackchannelError(
        'unavailable',
        'storage_unavailable',
        `“${name}” was not saved (${getErrorMessage(error)}). ${hint}`,
      )
}

export function createUploadHandler({
  db,
  clock,
  chat,
  store,
  paths,
}: {
  db: Db
  clock: Clock
  chat: Chat
  store: AttachmentStore
  paths: AttachmentPaths
}): UploadHandler {
  // A file that cannot be deleted now is deleted at the next start.
  const tryDeleteFiles = (id: string): Promise<unknown> => paths.deleteFiles(id).catch(() => {})

  async function commitUpload(
    id: string,
    attemptId: string,
    { chatId, name, isPasted }: Upload,
    size: number,
    source: AgentFileSource | null,
  ): Promise<Attachment> {
    const path = paths.getUploadPath(id)
    try {
      await moveDurably(paths.getUploadPath(attemptId), path)
      const { mimeType, extension } = await detectFileType(path)
      const preview = await createThumbnail(path, mimeType, paths.getThumbnailPath(id))
      const attachment = {
        id,
        name,
        mimeType,
        size,
        isPasted: (isPasted && !!preview.thumbnail) || undefined,
        ...preview,
      }
      const fileExtension =
        extension ?? /\.(\w{1,10})$/.exec(name)?.[1] ?? (mimeType === TEXT_MIME_TYPE ? 'txt' : 'bin')
      const fileName = `${id}.${fileExtension}`
      await db.write(() => {
        // The chat may have been deleted during the upload.
        chat.assertExists(chatId)
        store.add({ chatId, state: 'draft', seq: null, fileName, source, attachment }, clock.now())
      })
      return attachment
    } catch (error) {
      await tryDeleteFiles(id)
      throw error
    }
  }

  const pendingCommits = new Map<string, Promise<Attachment>>()
  const findAttachment = (id: string): Attachment | Promise<Attachment> | undefined =>
    pendingCommits.get(id) ?? store.get(id)?.attachment

  // Attempts with the same `key` may overlap, and any may hang. Each writes its own file; the first to finish is
  // stored.
  return async function storeUpload(upload, source): Promise<Attachment> {
    const attemptId = randomUUID()
    const name = sanitizeName(upload.name)
    const id = hash('sha256', `${upload.chatId}\0${upload.key ?? attemptId}`).slice(0, 24)
    const existingAttachment = store.get(id)?.attachment
    if (existingAttachment) return existingAttachment
    chat.assertExists(upload.chatId)
    assertSizeWithinLimit(upload.size ?? 0, name)
    try {
      paths.createDirectories()
      const size = await writeUpload(upload.bytes, paths.getUploadPath(attemptId), name)
      if (!findAttachment(id)) {
        const commit = commitUpload(id, attemptId, { ...upload, name }, size, source ?? null)
        pendingCommits.set(
          id,
          commit.finally(() => pendingCommits.delete(id)),
        )
      }
      return await findAttachment(id)!
    } catch (error) {
      throw toStorageError(name, error)
    } finally {
      await tryDeleteFiles(attemptId)
    }
  }
}
