import { service, Type, type Static } from '../../kernel/index.ts'

export const ChangedFile = Type.Object({
  /** Relative to the root of the Git working tree, with forward slashes. */
  path: Type.String(),
  /** An untracked file is `added`. */
  status: Type.Enum(['added', 'modified', 'deleted', 'renamed']),
  /** The path before a rename. */
  oldPath: Type.Optional(Type.String()),
  additions: Type.Integer(),
  deletions: Type.Integer(),
  /** Absent for a regular text file. An `image` is a binary file that `changes.getImage` can return. */
  kind: Type.Optional(Type.Enum(['binary', 'image', 'symlink', 'submodule'])),
})
export type ChangedFile = Static<typeof ChangedFile>

export interface BoundedDiff {
  /** A unified diff, with a header for each file. */
  diff: string
  isTruncated: boolean
}

/** Reads the files of a chat's working directory with Git: tracked and untracked ones, but no ignored ones. */
export interface Changes {
  /**
   * Stores the current content of the files, until the chat is deleted, and returns its id. Equal content has an equal
   * id, committed or not. Returns `undefined` if the chat has no directory in a Git working tree.
   */
  createSnapshot(chatId: string): Promise<string | undefined>
  /** Compares the current files with a snapshot of the same chat. Rejects if its project has changed since. */
  listChangedFiles(chatId: string, snapshotId: string): Promise<ChangedFile[]>
  /** As `listChangedFiles`. The diff is cut at a line boundary, to at most `maxBytes`. */
  getDiff(chatId: string, snapshotId: string, maxBytes: number): Promise<BoundedDiff>
}

export const Changes = service<Changes>('changes@1')
