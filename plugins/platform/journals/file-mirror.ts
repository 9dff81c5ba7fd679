// Synchronises one file with its entries. Each check and the write that depends on it are synchronous and adjacent,
// which minimises the window for a race with an editor.
import {
  appendFileSync,
  closeSync,
  copyFileSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readSync,
  renameSync,
  statSync,
  writeSync,
  type BigIntStats,
} from 'node:fs'
import { rm, writeFile } from 'node:fs/promises'
import { basename, dirname } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { isBackchannelError } from '../../../kernel/index.ts'
import type { Chat, Clock, Db, FileMirror, FileMirrorEntry } from '../../contracts/index.ts'
import type { Comparison } from './compare.ts'
import { inspectFile, type FileInspection } from './inspect.ts'
import { getUnsentText } from './unsent-text.ts'
import { INITIAL_STATE, type FileState, type FileStore } from './store.ts'

export interface MirroredFile {
  db: Db
  clock: Clock
  chat: Chat
  store: FileStore
  fileMirror: FileMirror
  chatId: string
  path: string
  /** Aborts when the chat is deleted or the service stops. */
  signal: AbortSignal
  /** Whether another flush is scheduled, which will write any remaining entries. */
  isFlushScheduled(): boolean
}

const statFile = (path: string): BigIntStats | undefined => statSync(path, { bigint: true, throwIfNoEntry: false })
const getFingerprint = (stats: BigIntStats | undefined): string | null =>
  stats ? `${stats.ino}:${stats.size}:${stats.mtimeNs}` : null
const joinEntries = (entries: FileMirrorEntry[]): string => entries.map(({ text }) => text).join('')

/**
 * Returns `null` if the size differs from `expectedSize`: another process has written, so the file must be inspected.
 */
function getFingerprintIfSize(path: string, expectedSize: bigint): string | null {
  const stats = statFile(path)
  return stats?.size === expectedSize ? getFingerprint(stats) : null
}

function writeFileState({ db, store, fileMirror, chatId, signal }: MirroredFile, state: FileState): Promise<void> {
  return db.write(() => {
    if (!signal.aborted) store.saveState(chatId, fileMirror.fileName, state)
  })
}

/** Whether the file's fingerprint equals the one stored after the last write. */
export const isFileUnmodified = ({ store, fileMirror, chatId, path }: MirroredFile): boolean =>
  getFingerprint(statFile(path)) === store.getState(chatId, fileMirror.fileName).fingerprint

export async function synchronizeFile(mirror: MirroredFile): Promise<void> {
  const { store, fileMirror, chatId, path, signal } = mirror
  for (;;) {
    signal.throwIfAborted()
    const state = store.getState(chatId, fileMirror.fileName)
    const { lastEntryNumber, fingerprint, pendingBytes } = state
    const entries = fileMirror.listEntriesAfter(chatId, lastEntryNumber)
    const stats = statFile(path)
    if (!stats && lastEntryNumber === 0 && entries.length === 0) return
    if (!stats || getFingerprint(stats) !== fingerprint) await rebuildFile(mirror, stats)
    else if (entries.length === 0) return
    else {
      const newBytes = Buffer.from(joinEntries(entries))
      if (pendingBytes === 0) appendFileSync(path, newBytes)
      else insertBytes(path, newBytes, Number(stats.size) - pendingBytes, pendingBytes)
      await writeFileState(mirror, {
        ...state,
        lastEntryNumber: entries.at(-1)!.number,
        fingerprint: getFingerprintIfSize(path, stats.size + BigInt(newBytes.length)),
      })
      // Leave later entries to that flush, so that a burst of messages does not cost one commit each.
      if (mirror.isFlushScheduled()) return
    }
  }
}

/** Inserts `bytes` at `offset`, before the file's last `tailLength` bytes. */
function insertBytes(path: string, bytes: Buffer, offset: number, tailLength: number): void {
  const descriptor = openSync(path, 'r+')
  try {
    const tail = Buffer.alloc(tailLength)
    readSync(descriptor, tail, 0, tailLength, offset)
    const content = Buffer.concat([bytes, tail])
    try {
      // The file grows first, so that a full disk fails before the tail is overwritten.
      appendFileSync(path, content.subarray(tailLength))
    } catch (error) {
      // A partial entry after the tail would be imported as the owner's text.
      ftruncateSync(descriptor, offset + tailLength)
      throw error
    }
    writeSync(descriptor, content, 0, tailLength, offset)
  } finally {
    closeSync(descriptor)
  }
}

async function* readEntryPages({ fileMirror, chatId, signal }: MirroredFile): AsyncGenerator<FileMirrorEntry[]> {
  let page = [{ number: 0, text: fileMirror.header }]
  while (page.length > 0) {
    yield page
    await setImmediate(undefined, { signal })
    page = fileMirror.listEntriesAfter(chatId, page.at(-1)!.number)
  }
}

function inspectMirroredFile(mirror: MirroredFile): Promise<FileInspection> {
  async function* readEntries(): AsyncGenerator<FileMirrorEntry> {
    for await (const page of readEntryPages(mirror)) yield* page
  }
  return inspectFile(mirror.path, readEntries())
}

/** Regenerates the file. First imports the owner's appended text, or saves a copy of any other edit. */
async function rebuildFile(mirror: MirroredFile, initialStats: BigIntStats | undefined): Promise<void> {
  const { db, store, fileMirror, path, chat, chatId, clock } = mirror
  const isUnchanged = (): boolean => getFingerprint(statFile(path)) === getFingerprint(initialStats)
  // Rejects if the data directory was moved or replaced, in which case nothing may be created at `path`.
  await db.write(() => {})
  const inspection = initialStats && (await inspectMirroredFile(mirror))
  if (!isUnchanged()) return
  const state = store.getState(chatId, fileMirror.fileName)
  const conflictReason = inspection && (await importAppendedText(mirror, inspection.comparison))

  const pendingLineState = { pendingBytes: 0, pendingAfter: null as number | null }
  if (inspection?.comparison.kind === 'appended' && !conflictReason && inspection.pendingLine.length > 0) {
    const { lastEntryNumber, text } = inspection.comparison
    pendingLineState.pendingBytes = inspection.pendingLine.length
    pendingLineState.pendingAfter = text ? lastEntryNumber : getLastShownNumber(state, lastEntryNumber)
    // The owner is still typing the first line. Rewriting the file now would make the editor report a conflict.
    if (!text)
      return writeFileState(mirror, { lastEntryNumber, fingerprint: getFingerprint(initialStats), ...pendingLineState })
  }

  const temporaryFile = `${path}.new`
  let lastEntryNumber = 0
  async function* generateChunks(): AsyncGenerator<string | Buffer> {
    for await (const page of readEntryPages(mirror)) {
      lastEntryNumber = page.at(-1)!.number
      yield joinEntries(page)
    }
    if (pendingLineState.pendingBytes > 0) yield inspection!.pendingLine
  }
  mirror.signal.throwIfAborted()
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  await writeFile(temporaryFile, generateChunks(), { mode: 0o600 })
  // `copyFileSync` truncates the file first. Reset the state, so that a crash there is not reported as an owner's edit.
  if (initialStats) await writeFileState(mirror, { ...INITIAL_STATE, pendingAfter: pendingLineState.pendingAfter })
  if (!isUnchanged()) return rm(temporaryFile)

  const editedCopyPath = path.replace(
    /(\.\w+)?$/,
    `.edited-${new Date(clock.now()).toISOString().replaceAll(':', '')}$1`,
  )
  // Copy instead of renaming, so that a process that has the file open, such as `cat >>`, keeps a valid descriptor.
  if (conflictReason) copyFileSync(path, editedCopyPath)
  const { size } = statFile(temporaryFile)!
  if (initialStats) copyFileSync(temporaryFile, path)
  else renameSync(temporaryFile, path)
  await Promise.all([
    writeFileState(mirror, { lastEntryNumber, fingerprint: getFingerprintIfSize(path, size), ...pendingLineState }),
    rm(temporaryFile, { force: true }),
  ])
  if (conflictReason) {
    const text = `${basename(path)} ${conflictReason} Nothing of it was sent. Your version is kept as ${editedCopyPath}.`
    chat.postEntry(chatId, { role: 'warning', text })
  }
}

/** The last entry that the file showed when the owner began the text that now follows `lastEntryNumber`. */
const getLastShownNumber = ({ pendingAfter }: FileState, lastEntryNumber: number): number =>
  Math.min(pendingAfter ?? lastEntryNumber, lastEntryNumber)

/** Sends appended text to its plugin. Returns the reason if the file instead conflicts with the entries. */
async function importAppendedText(mirror: MirroredFile, comparison: Comparison): Promise<string | undefined> {
  const { db, store, fileMirror, chatId } = mirror
  const state = store.getState(chatId, fileMirror.fileName)
  if (comparison.kind === 'behind')
    return Math.max(comparison.lastEntryNumber, 0) < state.lastEntryNumber ? 'was truncated.' : undefined
  if (!fileMirror.handleAppendedText) return 'was edited.'
  if (comparison.kind === 'edited') return 'was changed other than by adding UTF-8 text, up to 1 MiB, at its end.'

  const sentText = store.getAddition(chatId, fileMirror.fileName, comparison.lastEntryNumber)
  const unsentText = getUnsentText(sentText, comparison.text)
  if (!unsentText) return undefined
  // Text that added no entry, such as a command, left the file current, so a later save of it is a deliberate repeat.
  const isStaleCopy =
    sentText !== undefined && fileMirror.listEntriesAfter(chatId, comparison.lastEntryNumber).length > 0
  try {
    await db.write(() => {
      fileMirror.handleAppendedText?.(chatId, unsentText, getLastShownNumber(state, comparison.lastEntryNumber))
      store.saveAddition(
        chatId,
        fileMirror.fileName,
        comparison.lastEntryNumber,
        isStaleCopy ? `${sentText}\n${unsentText}` : comparison.text,
      )
    })
  } catch (error) {
    if (!isBackchannelError(error) || error.kind === 'unavailable') throw error
    return `had text added that was rejected: ${error.message}`
  }
  return undefined
}
