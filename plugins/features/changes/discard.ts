import { lstat, rm } from 'node:fs/promises'
import { posix } from 'node:path'
import { BackchannelError } from '../../../kernel/index.ts'
import type { FileChange } from './git/diff.ts'
import { refreshFilteredFiles } from './git/filters.ts'
import { PLACEHOLDER_PREFIX } from './git/hashing.ts'
import { decodePath, joinRecords, quotePath, resolveRawPath } from './git/paths.ts'
import { assertNoOperation, selectUncommitted } from './guards.ts'
import type { ChatState } from './inspector.ts'
import { createPathMatcher, listPreexistingChanges, listScopeChanges } from './listing.ts'

const createDiscardError = (rawPath: string, reason: string): BackchannelError =>
  new BackchannelError('conflict', 'discard_refused', `"${decodePath(rawPath)}" cannot be discarded: ${reason}.`)

const findStats = (root: string, rawPath: string) => lstat(resolveRawPath(root, rawPath)).catch(() => undefined)

/** Git would delete a directory at `rawPath`, or a file at one of its ancestors, to restore it. */
async function assertNoObstruction(root: string, rawPath: string): Promise<void> {
  for (let path = rawPath; path !== '.'; path = posix.dirname(path)) {
    const stats = await findStats(root, path)
    if (stats && stats.isDirectory() === (path === rawPath))
      throw createDiscardError(rawPath, `that would delete "${decodePath(path)}"`)
  }
}

/** The chat's own change of a file whose earlier changes are still uncommitted. */
async function findChangeSinceStart(state: ChatState, change: FileChange): Promise<FileChange | undefined> {
  const { checkout, baseline, bases } = state
  const wasChangedBefore = createPathMatcher(await listPreexistingChanges(state))
  const ownChange = (await listScopeChanges(state, 'chat')).find(createPathMatcher([change]))
  // If the chat renamed an untracked file, only `ownChange` has its earlier path.
  if (!ownChange || ![change, ownChange].some(wasChangedBefore)) return undefined
  const wasCommitted = createPathMatcher(await checkout.compareTrees(baseline.startHead, bases.uncommitted))
  return wasCommitted(change) ? undefined : ownChange
}

export async function discardFile(state: ChatState, path: string): Promise<void> {
  const { repository, objects } = state.checkout
  assertNoOperation(repository)
  const uncommittedChange = (await selectUncommitted(state, [path]))[0]!
  const ownChange = await findChangeSinceStart(state, uncommittedChange)
  const { file, rawPaths, oldObjectId } = ownChange ?? uncommittedChange
  const oldPath = rawPaths[0]!
  if (file.kind === 'submodule') throw createDiscardError(oldPath, 'it is a repository of its own')

  if (oldObjectId) {
    await assertNoObstruction(repository.root, oldPath)
    // After `git rm --cached`, an ignored file is listed as deleted, and its content is in no diff.
    if (file.status !== 'modified' && (await findStats(repository.root, oldPath)))
      throw createDiscardError(oldPath, 'that would overwrite an ignored file of the same name')
    const { text } = await objects.git(['cat-file', 'blob', oldObjectId], { maxBytes: PLACEHOLDER_PREFIX.length })
    if (text === PLACEHOLDER_PREFIX) throw createDiscardError(oldPath, 'its earlier version was too large to keep')
    const target = ownChange ? [`--source=${state.bases.chat}`] : [`--source=${state.bases.uncommitted}`, '--staged']
    await repository.write(['restore', ...target, '--worktree', '--pathspec-from-file=-', '--pathspec-file-nul'], {
      input: joinRecords([`:(literal)${oldPath}`]),
      variables: ownChange && { GIT_ALTERNATE_OBJECT_DIRECTORIES: quotePath(objects.objectDirectory) },
    })
    await refreshFilteredFiles(repository.write)
  }
  if (file.status === 'added' || file.status === 'renamed') {
    const newPath = rawPaths.at(-1)!
    await repository.write(['update-index', '--force-remove', '-z', '--stdin'], { input: joinRecords([newPath]) })
    await rm(resolveRawPath(repository.root, newPath), { force: true })
  }
}
