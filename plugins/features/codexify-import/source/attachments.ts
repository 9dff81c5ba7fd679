import { join } from 'node:path'
import { toJsonObject, isJsonObject, listDirectory, readJson, toNonBlankString, type SkipReporter } from './files.ts'

export interface SourceFile {
  id: string
  path: string
  name: string
  isPasted: boolean
}

export interface AttachmentReader {
  /**
   * Returns a message's text and files. `text` is the stored text, to which Codexify may have appended a list of the
   * files.
   */
  resolveMessage(messageId: string, text: string, explicitIds?: unknown): { text: string; files: SourceFile[] }
  /** Reports the files that no message references. */
  reportUnusedFiles(): void
}

/** Extracts attachment ids from any JSON value, with or without the `attachment-` prefix. */
const extractIds = (value: unknown): string[] => JSON.stringify(value ?? null).match(/\b[\da-f]{32}\b/g) ?? []

export function createAttachmentReader(chatDirectory: string, skip: SkipReporter): AttachmentReader {
  const directory = join(chatDirectory, 'attachments')
  const fileNames = new Set(listDirectory(directory, 'files', skip))
  const sidecars = new Set(fileNames.size > 0 ? listDirectory(join(directory, 'messages'), 'files', skip) : [])
  const getMetadataFileName = (id: string): string =>
    fileNames.has(`${id}.json`) ? `${id}.json` : `attachment-${id}.json`
  const fileNamesById = new Map<string, string>()
  for (const name of fileNames) {
    const id = /^attachment-([\da-f]{32})(\.\w+)?$/.exec(name)?.[1]
    if (id && name !== getMetadataFileName(id)) fileNamesById.set(id, name)
  }
  const unusedIds = new Set(fileNamesById.keys())

  function resolveFile(id: string, messageId: string): SourceFile | undefined {
    const name = fileNamesById.get(id)
    if (!name) {
      skip(`attachment ${id} of message ${messageId}: its file is missing`)
      return undefined
    }
    unusedIds.delete(id)
    const metadata = readJson(join(directory, getMetadataFileName(id)), isJsonObject, skip)
    const { originalName, pasted } = { ...metadata, ...toJsonObject(metadata?.attachment) }
    return { id, path: join(directory, name), name: toNonBlankString(originalName) ?? name, isPasted: pasted === true }
  }

  return {
    resolveMessage(messageId, storedText, explicitIds) {
      const hasSidecar = sidecars.has(`${messageId}.json`)
      const { text, ...sidecarFields } =
        (hasSidecar && readJson(join(directory, 'messages', `${messageId}.json`), isJsonObject, skip)) || {}
      const isAttachmentId = (id: string): boolean =>
        fileNamesById.has(id) || (fileNames.has(getMetadataFileName(id)) && !messageId.includes(id))
      const listedIds =
        explicitIds === undefined ? extractIds(sidecarFields).filter(isAttachmentId) : extractIds(explicitIds)
      const ids =
        listedIds.length === 0 && hasSidecar && explicitIds === undefined
          ? extractIds(storedText).filter(isAttachmentId)
          : listedIds
      return {
        // A queued message may have been edited since its files were attached.
        text: typeof text === 'string' && explicitIds === undefined ? text : storedText,
        files: [...new Set(ids)].map((id) => resolveFile(id, messageId)).filter((file) => file !== undefined),
      }
    },
    reportUnusedFiles() {
      if (unusedIds.size > 0) skip(`attachments/: ${unusedIds.size} uploaded but never sent`, { isIntentional: true })
    },
  }
}
