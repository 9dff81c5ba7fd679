// Sends one chat to Backchannel, in batches small enough that a running service does not block other chats.
import { accessSync, constants, createReadStream, statSync } from 'node:fs'
import { basename } from 'node:path'
import { isBackchannelError, getErrorMessage } from '../../../kernel/index.ts'
import { MAX_IMPORT_BATCH, type ImportRecord, type OwnerConnection } from '../../contracts/index.ts'
import type { SourceChat } from './source/chat.ts'
import type { SkipReporter } from './source/files.ts'
import type { SourceRecord } from './source/transcript.ts'

const MAX_BATCH_CHARACTERS = 200_000
/** Above every per-record limit, and below the request size limit. */
const MAX_RECORD_CHARACTERS = 7_000_000

/** Whether the service or the disk has failed, so that the remaining chats would fail too. */
export const isFatalError = (error: unknown): boolean => isBackchannelError(error) && error.kind === 'unavailable'

function describeRecord({ kind, id }: ImportRecord): string {
  if (kind === 'message') return `message ${id}`
  if (kind === 'queued') return `queued message ${id}`
  return kind === 'goal' ? 'the goal' : id
}

/** Adds the directory as a project unless it is one already, and returns its name. */
export async function ensureProject({ act }: OwnerConnection, directory: string): Promise<string> {
  const { projects } = await act('project.list', {})
  const existingProject = projects.find((project) => project.directory === directory)
  if (existingProject) return existingProject.name
  const baseName = basename(directory).slice(0, 70) || 'project'
  let name = baseName
  for (let suffix = 2; projects.some((project) => project.name.toLowerCase() === name.toLowerCase()); suffix++)
    name = `${baseName} ${suffix}`
  await act('project.add', { name, directory })
  return name
}

async function uploadRecordFiles(
  client: OwnerConnection,
  chatId: string,
  { files = [], ...record }: SourceRecord,
  skip: SkipReporter,
): Promise<ImportRecord> {
  const attachmentIds: string[] = []
  for (const { id, path, name, isPasted } of files) {
    // Opened lazily, because a file that is already imported is never read.
    const bytes = { [Symbol.asyncIterator]: () => createReadStream(path)[Symbol.asyncIterator]() }
    try {
      accessSync(path, constants.R_OK)
      const upload = { chatId, name, isPasted, bytes, key: `${record.id}/${id}`, size: statSync(path).size }
      attachmentIds.push((await client.upload(upload)).id)
    } catch (error) {
      if (isFatalError(error)) throw error
      skip(`a file of ${describeRecord(record)}: ${getErrorMessage(error)}`)
    }
  }
  return attachmentIds.length > 0 ? ({ ...record, attachmentIds } as ImportRecord) : record
}

/** Calls `onAdded` for each record that is new to Backchannel. */
export async function transferChat(
  client: OwnerConnection,
  { header, records }: SourceChat,
  {
    skip,
    onAdded,
    onProgress,
  }: { skip: SkipReporter; onAdded(record: ImportRecord): void; onProgress(fraction: number): void },
): Promise<{ chatId: string; isNew: boolean }> {
  const { chatId, isNew } = await client.act('import.chat', header)
  let batch: ImportRecord[] = []
  let batchLength = 0

  async function flushBatch(): Promise<void> {
    if (batch.length === 0) return
    const { results } = await client.act('import.add', { chatId, records: batch })
    for (const [index, { state, error }] of results.entries()) {
      if (state === 'added') onAdded(batch[index]!)
      if (state === 'refused') skip(`${describeRecord(batch[index]!)}: ${error}`)
    }
    batch = []
    batchLength = 0
  }

  for (const [index, source] of records.entries()) {
    const size = JSON.stringify(source).length
    if (size > MAX_RECORD_CHARACTERS) {
      skip(`${describeRecord(source)}: it is over the limit of 1 MiB`)
      continue
    }
    if (batch.length === MAX_IMPORT_BATCH || batchLength + size > MAX_BATCH_CHARACTERS) {
      await flushBatch()
      onProgress(index / records.length)
    }
    batch.push(await uploadRecordFiles(client, chatId, source, skip))
    batchLength += size
  }
  await flushBatch()
  return { chatId, isNew }
}
