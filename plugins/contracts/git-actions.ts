import { Type } from '../../kernel/index.ts'
import { repositoryPath } from './change-actions.ts'
import { chatId, expectedStopCount } from './chat-actions.ts'
import { action } from './owner-actions.ts'

const expectedRevision = Type.String({
  description: 'The `revision` of `changes.list` that the owner saw. Any other fails with `stale_revision`.',
})

export const gitActions = {
  'changes.commit': action(
    'Commits the uncommitted changes of `paths`, by default all, with the owner’s Git identity and hooks.',
    {
      chatId,
      expectedRevision,
      message: Type.String({ pattern: '\\S', maxLength: 100_000 }),
      paths: Type.Optional(Type.Array(repositoryPath, { minItems: 1 })),
    },
    Type.Object({ commit: Type.String(), revision: Type.String() }),
  ),
  'changes.discard': action(
    'Discards the uncommitted changes of a file. Changes from before the chat began are kept, unless they are its only ones.',
    { chatId, expectedRevision, path: repositoryPath },
    Type.Object({ revision: Type.String() }),
  ),
  'changes.merge': action(
    'Merges the commits of the chat’s worktree into its base branch. A conflict changes nothing, and fails with `merge_conflict`.',
    { chatId, expectedRevision },
    Type.Object({ commit: Type.String(), baseBranch: Type.String() }),
  ),
  'changes.requestResolution': action(
    'Asks the agent to merge the base branch into its own and resolve the conflicts. Idempotent by `id`.',
    { chatId, id: Type.String({ minLength: 1, maxLength: 80 }), expectedStopCount },
    Type.Object({ state: Type.Enum(['queued', 'saved', 'removed']) }),
  ),
  'changes.listCommits': action(
    'Lists the newest 20 commits that a `merge`, or a push of the `branch` or its `base`, would add.',
    { chatId, target: Type.Enum(['merge', 'branch', 'base']) },
    Type.Object({
      commits: Type.Array(Type.Object({ id: Type.String(), subject: Type.String() })),
      commitCount: Type.Integer(),
      /** The last commit of the branch. Absent if it has none. */
      tip: Type.Optional(Type.String()),
    }),
  ),
  'changes.push': action(
    'Pushes the chat’s branch, or with `target: "base"` its base branch. Never forces.',
    {
      chatId,
      expectedRevision,
      target: Type.Optional(Type.Enum(['branch', 'base'])),
      expectedTip: Type.Optional(
        Type.String({
          description:
            'The `tip` of `changes.listCommits`. Required for `base`, which `expectedRevision` does not cover.',
        }),
      ),
    },
    Type.Object({ remote: Type.String(), branch: Type.String() }),
  ),
}

export const worktreeActions = {
  'worktree.getOffer': action(
    'Returns whether a new chat in `project`, or in a `directory` that is not yet one, can have a worktree, and whether to preselect it.',
    { project: Type.Optional(Type.String()), directory: Type.Optional(Type.String({ maxLength: 4096 })) },
    Type.Object({
      isAvailable: Type.Boolean(),
      /** Why a Git project cannot have one now, as a sentence. */
      reason: Type.Optional(Type.String()),
      baseBranch: Type.Optional(Type.String()),
      /** The last `worktree` of `chat.create` for this project was true, or there is a `busyChat`. */
      isPreselected: Type.Boolean(),
      /** A chat that is working in the project's directory. */
      busyChat: Type.Optional(Type.Object({ id: Type.String(), title: Type.String() })),
    }),
  ),
  'worktree.get': action(
    'Returns the chat’s worktree, if it has one, and what removing it would lose.',
    { chatId },
    Type.Object({
      worktree: Type.Optional(
        Type.Object({
          directory: Type.String(),
          branch: Type.String(),
          baseBranch: Type.String(),
          revision: Type.String(),
          uncommittedCount: Type.Integer(),
          unmergedCommitCount: Type.Integer(),
        }),
      ),
    }),
  ),
  'worktree.deleteWithChat': action(
    'Deletes the chat, its worktree and its branch, at the `revision` of `worktree.get`. `chat.delete` keeps the last two.',
    { chatId, expectedRevision },
    Type.Object({}),
  ),
  'worktree.restore': action('Checks out a removed worktree again from its branch.', { chatId }, Type.Object({})),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof gitActions>, Readonly<typeof worktreeActions> {}
}
