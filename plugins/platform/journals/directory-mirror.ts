import { lstatSync, watch, type FSWatcher } from 'node:fs'
import { readdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { Logger } from '../../../kernel/index.ts'
import type { FileMirror } from '../../contracts/index.ts'
import { isFileUnmodified, synchronizeFile, type MirroredFile } from './file-mirror.ts'

/** Messages that arrive within this delay are written in one batch. */
const WRITE_DELAY_MS = 100
/** An editor saves in several operations, so the file is read only after this long without a change. */
const DEBOUNCE_MS = 400
const RETRY_DELAY_MS = 30_000

export interface DirectoryMirror {
  /** Schedules a write of the mirrors' new entries. */
  scheduleWrite(): void
  /** Runs the scheduled write immediately. */
  flush(): Promise<void>
  close(): Promise<void>
  remove(): Promise<void>
}

type DirectoryMirrorOptions = Omit<MirroredFile, 'fileMirror' | 'signal' | 'isFlushScheduled'> & {
  log: Logger
  fileMirrors: Set<FileMirror>
}

/** Keeps a `workspace` directory that an earlier version put here: only the owner's explicit choice deletes that. */
async function removeChatDirectory(path: string): Promise<void> {
  const hasWorkspace = lstatSync(join(path, 'workspace'), { throwIfNoEntry: false })?.isDirectory()
  const names = hasWorkspace ? (await readdir(path)).filter((name) => name !== 'workspace') : ['']
  for (const name of names) await rm(join(path, name), { recursive: true, force: true })
}

/** Watches the chat directory at `path`, and schedules the writes of its mirror files. */
export function createDirectoryMirror({ log, fileMirrors, ...sharedOptions }: DirectoryMirrorOptions): DirectoryMirror {
  const { clock, path } = sharedOptions
  const closeController = new AbortController()
  let watcher: FSWatcher | undefined
  let cancelTimer: (() => void) | undefined
  let pendingWork = Promise.resolve()

  const listMirroredFiles = (): MirroredFile[] =>
    [...fileMirrors].map((fileMirror) => ({
      ...sharedOptions,
      fileMirror,
      path: join(path, fileMirror.fileName),
      signal: closeController.signal,
      isFlushScheduled: () => !!cancelTimer,
    }))

  function scheduleFlush(delayMs: number): void {
    cancelTimer?.()
    if (!closeController.signal.aborted) cancelTimer = clock.after(delayMs, () => void flush())
  }

  function flush(): Promise<void> {
    if (!cancelTimer) return pendingWork
    cancelTimer()
    cancelTimer = undefined
    pendingWork = pendingWork.then(synchronizeAll)
    return pendingWork
  }

  async function synchronizeAll(): Promise<void> {
    for (const mirror of listMirroredFiles()) {
      await synchronizeFile(mirror).catch((err: unknown) => {
        if (closeController.signal.aborted) return
        log.warn({ err }, `cannot write ${mirror.path}; retrying in ${RETRY_DELAY_MS / 1000} s`)
        scheduleFlush(RETRY_DELAY_MS)
      })
    }
    if (!closeController.signal.aborted) startWatching()
  }

  function startWatching(): void {
    if (watcher) return
    try {
      watcher = watch(path, { persistent: false }, (event) => {
        // The directory itself may have been removed or replaced, which invalidates the watcher.
        if (event === 'rename') stopWatching()
        pendingWork = pendingWork.then(() => handleChange(event === 'rename')).catch(() => scheduleFlush(DEBOUNCE_MS))
      }).on('error', stopWatching)
      handleChange(false)
    } catch (err) {
      // The directory does not exist until the chat's first message.
      if ((err as NodeJS.ErrnoException).code !== 'ENOENT') log.warn({ err }, `cannot watch ${path} for edits`)
    }
  }

  function handleChange(mustRestartWatcher: boolean): void {
    if (mustRestartWatcher || !listMirroredFiles().every(isFileUnmodified)) scheduleFlush(DEBOUNCE_MS)
  }

  function stopWatching(): void {
    watcher?.close()
    watcher = undefined
  }

  function close(): Promise<void> {
    closeController.abort()
    cancelTimer?.()
    stopWatching()
    return pendingWork
  }

  return {
    scheduleWrite() {
      if (!cancelTimer) scheduleFlush(WRITE_DELAY_MS)
    },
    flush,
    close,
    remove: () => close().then(() => removeChatDirectory(path)),
  }
}
