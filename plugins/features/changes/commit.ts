import { cp } from 'node:fs/promises'
import { join } from 'node:path'
import { BackchannelError } from '../../../kernel/index.ts'
import type { ActionInput } from '../../contracts/index.ts'
import { updateOwnerIndex, withCommitIndex } from './commit-index.ts'
import type { FileChange } from './git/diff.ts'
import { assertCommitAccepted } from './git/hooks.ts'
import { decodePath, joinRecords } from './git/paths.ts'
import { findOperation, resolveCommit } from './git/repository.ts'
import { assertIdentity, assertNoOperation, requireBranch, selectUncommitted } from './guards.ts'
import type { ChatState } from './inspector.ts'

async function assertConflictsResolved({ checkout, scan }: ChatState): Promise<void> {
  const paths = scan.entries.filter(({ isConflicted }) => isConflicted).map(({ rawPath }) => decodePath(rawPath))
  if (paths.length === 0) return
  const args = ['grep', '-l', '-z', '-E', '^(<{7}|>{7}) ', scan.tree, '--', ...paths]
  const { text } = await checkout.objects.git(args, { allowedExitCodes: [1] })
  if (!text) return
  const message = `${text.split('\0')[0]!.slice(scan.tree.length + 1)} still has conflict markers. Resolve them first.`
  throw new BackchannelError('conflict', 'operation_in_progress', message)
}

/** Fills `indexFile` with `HEAD` and `changes`. A copy of the owner's index saves hashing the other files. */
async function stageChanges({ checkout, scan }: ChatState, changes: FileChange[], indexFile: string): Promise<void> {
  const { write, gitDirectory } = checkout.repository
  const variables = { GIT_INDEX_FILE: indexFile }
  if (scan.head) {
    await cp(join(gitDirectory, 'index'), indexFile, { preserveTimestamps: true })
    await write(['read-tree', '--reset', '--no-recurse-submodules', scan.head], { variables })
  }
  const removedPaths = changes
    .filter(({ file }) => file.status === 'deleted' || file.oldPath)
    .map(({ rawPaths }) => rawPaths[0]!)
  const addedPaths = changes.filter(({ newObjectId }) => newObjectId).map(({ rawPaths }) => rawPaths.at(-1)!)
  // A submodule that is not checked out has its commit only in the owner's index.
  const stagedEntries = new Map(
    scan.entries.filter(({ state }) => state === 'clean').map(({ rawPath, indexEntry }) => [rawPath, indexEntry]),
  )
  const stagedRecords = addedPaths
    .filter((path) => stagedEntries.has(path))
    .map((path) => `${stagedEntries.get(path)}\t${path}`)
  const unstagedPaths = addedPaths.filter((path) => !stagedEntries.has(path))
  await write(['update-index', '--force-remove', '-z', '--stdin'], { variables, input: joinRecords(removedPaths) })
  await write(['update-index', '-z', '--index-info'], { variables, input: joinRecords(stagedRecords) })
  await write(['update-index', '--add', '--replace', '-z', '--stdin'], { variables, input: joinRecords(unstagedPaths) })
}

/**
 * Commits through a temporary index, so that a failure leaves the owner's unchanged. `assertUnchanged` runs once the
 * content is staged.
 */
export async function commitChanges(
  state: ChatState,
  { message, paths }: Pick<ActionInput<'changes.commit'>, 'message' | 'paths'>,
  assertUnchanged: () => Promise<unknown>,
): Promise<string> {
  const { repository } = state.checkout
  // Below the root, the scan lacks the merged files of other directories, which the commit would revert.
  assertNoOperation(repository, repository.prefix ? undefined : 'merge')
  requireBranch(state)
  const isMerging = findOperation(repository) === 'merge'
  const changes = await selectUncommitted(state, paths)
  const isComplete = changes.length === (await selectUncommitted(state)).length
  if (isMerging && !isComplete)
    throw new BackchannelError('conflict', 'operation_in_progress', 'A merge is in progress, so commit all files.')
  if (changes.length === 0 && !isMerging)
    throw new BackchannelError('conflict', 'no_changes', 'There are no uncommitted changes.')
  await assertConflictsResolved(state)
  await assertIdentity(repository)

  return withCommitIndex(state.checkout, state.bases.uncommitted, async (indexFile) => {
    await stageChanges(state, changes, indexFile)
    await assertUnchanged()
    const result = await state.checkout.writeWithHooks(['commit', '--quiet', '--cleanup=whitespace', '--file=-'], {
      input: message,
      variables: { GIT_INDEX_FILE: indexFile },
      allowedExitCodes: 'any',
      hasWatchdog: true,
    })
    assertCommitAccepted(result, 'Nothing was committed.')
    const commit = (await resolveCommit(repository, 'HEAD'))!
    // A hook may have staged further files.
    const hookedChanges = await state.checkout.compareTrees(state.bases.uncommitted, commit)
    const committedPaths = [...changes, ...hookedChanges].flatMap(({ rawPaths }) => rawPaths)
    const mergedPaths = isMerging ? state.scan.entries.map(({ rawPath }) => rawPath) : []
    await updateOwnerIndex(repository, new Set([...committedPaths, ...mergedPaths]), commit)
    return commit
  })
}
