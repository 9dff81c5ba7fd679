import { service, type PluginContext } from '../../kernel/index.ts'

export interface FileMirrorEntry {
  /** Sequence number, starting at 1. */
  number: number
  /** Immutable. Its first and last lines must distinguish it from any text that the owner could type. */
  text: string
}

/** An append-only file in each chat's directory that mirrors database rows. */
export interface FileMirror {
  fileName: string
  /** The immutable header of the file. */
  header: string
  /** Returns the next page of entries after `number`. Empty only at the end. */
  listEntriesAfter(chatId: string, number: number): FileMirrorEntry[]
  /**
   * Handles complete lines that the owner appended, inside a transaction. The owner's copy of the file contained the
   * entries up to `lastShownNumber`. If this method is absent or throws, the edited file is renamed and kept.
   */
  handleAppendedText?(chatId: string, text: string, lastShownNumber: number): void
}

export interface FileMirrorHandle {
  /** Schedules an update of the file after the current transaction. */
  scheduleUpdate(chatId: string): void
}

/** Keeps mirror files consistent across crashes, deletion and edits, and never overwrites the owner's edits. */
export interface FileMirrors {
  open(ctx: PluginContext, fileMirror: FileMirror): FileMirrorHandle
}

export const FileMirrors = service<FileMirrors>('file-mirrors@2')
