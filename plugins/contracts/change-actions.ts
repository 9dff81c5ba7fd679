import { Type, type Static } from '../../kernel/index.ts'
import { ChangedFile } from './changes.ts'
import { chatId } from './chat-actions.ts'
import { action } from './owner-actions.ts'

/** Compares the current files with the chat's start (the default), the start of its latest turn, or `HEAD`. */
export const ChangeScope = Type.Enum(['chat', 'turn', 'uncommitted'])
export type ChangeScope = Static<typeof ChangeScope>

export const ListedFile = Type.Object({
  ...ChangedFile.properties,
  /** It differs from `HEAD`, so it can be committed or discarded. */
  isUncommitted: Type.Boolean(),
  /** Changes with the file's content. Absent for a deleted file. */
  contentId: Type.Optional(Type.String()),
  isConflicted: Type.Optional(Type.Boolean()),
  /** It already had uncommitted changes when the chat began. */
  wasChangedBefore: Type.Optional(Type.Boolean()),
})
export type ListedFile = Static<typeof ListedFile>

export const ChangeList = Type.Object({
  /** The chat's working directory. */
  directory: Type.String(),
  /** The root of its Git working tree, to which each `path` is relative. */
  rootDirectory: Type.String(),
  /** Absent if `HEAD` is detached. */
  branch: Type.Optional(Type.String()),
  /** Changes with any file's content, with `HEAD` and with the branch. Equal in every scope. */
  revision: Type.String(),
  /** At most 5,000 of `fileCount`. */
  files: Type.Array(ListedFile),
  fileCount: Type.Integer(),
  uncommittedCount: Type.Integer(),
  /** The uncommitted files that were changed before the chat began, and not since. Their scope is `uncommitted`. */
  preexistingPaths: Type.Array(Type.String()),
  /** The Git operation in progress. */
  operation: Type.Optional(Type.Enum(['merge', 'rebase', 'cherry-pick', 'revert'])),
  /** Present if the chat has its own worktree. */
  worktree: Type.Optional(Type.Object({ baseBranch: Type.String(), unmergedCommitCount: Type.Integer() })),
  /** The remote of `changes.push`, if there is one. */
  remote: Type.Optional(Type.String()),
})
export type ChangeList = Static<typeof ChangeList>

/** The totals of the scope `chat`. */
export interface ChangeSummary {
  branch?: string
  isWorktree: boolean
  /** `preparing` while the worktree is checked out or set up, `missing` if its directory was removed. */
  state: 'ready' | 'preparing' | 'missing'
  revision: string
  fileCount: number
  additions: number
  deletions: number
  commentCount: number
}

export const repositoryPath = Type.String({ minLength: 1, maxLength: 4096 })
const scope = Type.Optional(ChangeScope)

export const changeActions = {
  'changes.list': action('Lists the changed files of a chat, untracked ones included.', { chatId, scope }, ChangeList),
  'changes.getDiff': action(
    'Returns the unified diff of one file, up to 4 MB. It is empty if the file has not changed in `scope`.',
    { chatId, path: repositoryPath, scope },
    Type.Object({ diff: Type.String(), isTruncated: Type.Boolean(), revision: Type.String() }),
  ),
  'changes.getFile': action(
    'Returns up to 2,000 lines around `line` of a text file. `path` is absolute, or relative to the chat’s directory or the root.',
    { chatId, path: repositoryPath, line: Type.Optional(Type.Integer({ minimum: 1 })) },
    Type.Object({ path: Type.String(), text: Type.String(), startLine: Type.Integer(), lineCount: Type.Integer() }),
  ),
  'changes.getImage': action(
    'Returns the versions of a changed image as `data:` URLs. One that does not exist or exceeds 5 MB is absent.',
    { chatId, path: repositoryPath, scope },
    Type.Object({ oldUrl: Type.Optional(Type.String()), newUrl: Type.Optional(Type.String()) }),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof changeActions> {}
}

declare module './chat.ts' {
  interface KnownDetails {
    /** Absent outside Git. Updated after turns, tool calls and `changes` actions. */
    changes?: ChangeSummary
  }
}
