// Returns file content. It comes from Git objects, so no symlink is followed and no ignored file is read.
import { isAbsolute, join, relative, resolve, sep } from 'node:path'
import { BackchannelError } from '../../../kernel/index.ts'
import type { ActionOutput, ChangeScope } from '../../contracts/index.ts'
import { isPathInside } from '../../lib/paths.ts'
import { findImageType, readDiff, type FileChange } from './git/diff.ts'
import type { ChatState } from './inspector.ts'
import { listScopeChanges } from './listing.ts'

const MAX_DIFF_BYTES = 4 * 1024 * 1024
const MAX_TEXT_BYTES = 8 * 1024 * 1024
const MAX_IMAGE_BYTES = 5 * 1024 * 1024
const MAX_LINE_COUNT = 2000
/** As in Git's own test for a binary file. */
const BINARY_PROBE_BYTES = 8000

function assertRepositoryPath(path: string): void {
  if (isAbsolute(path) || path.includes('\0') || path.split('/').includes('..'))
    throw new BackchannelError('invalid', 'invalid_input', 'path must be relative to the repository, and inside it.')
}

async function findChange(state: ChatState, scope: ChangeScope, path: string): Promise<FileChange | undefined> {
  assertRepositoryPath(path)
  return (await listScopeChanges(state, scope)).find(({ file }) => file.path === path)
}

export async function getFileDiff(
  state: ChatState,
  scope: ChangeScope,
  path: string,
): Promise<ActionOutput<'changes.getDiff'>> {
  const { checkout, scan, bases } = state
  const change = await findChange(state, scope, path)
  if (!change) return { diff: '', isTruncated: false, revision: scan.revision }
  const paths = [change.file.oldPath ?? path, path]
  return {
    ...(await readDiff(checkout.objects, [bases[scope], scan.tree], MAX_DIFF_BYTES, paths)),
    revision: scan.revision,
  }
}

export async function getImage(
  state: ChatState,
  scope: ChangeScope,
  path: string,
): Promise<ActionOutput<'changes.getImage'>> {
  const change = await findChange(state, scope, path)
  if (change?.file.kind !== 'image')
    throw new BackchannelError('not_found', 'no_such_file', `"${path}" is not a changed image.`)

  async function buildDataUrl(objectId: string | undefined): Promise<string | undefined> {
    if (!objectId) return undefined
    const blob = await state.checkout.objects.git(['cat-file', 'blob', objectId], { maxBytes: MAX_IMAGE_BYTES })
    return blob.isTruncated ? undefined : `data:${findImageType(path)};base64,${blob.stdout.toString('base64')}`
  }
  const [oldUrl, newUrl] = await Promise.all([change.oldObjectId, change.newObjectId].map(buildDataUrl))
  return { oldUrl, newUrl }
}

/** The paths relative to the root that `path` may denote, in order of preference. */
function listCandidatePaths({ checkout }: ChatState, path: string): string[] {
  const { root, prefix } = checkout.repository
  const { directory, worktree } = checkout
  const realDirectory = join(root, worktree ? relative(worktree.root, directory) : prefix)
  // `directory` may lead through a symlink.
  const candidates = [resolve(realDirectory, relative(directory, resolve(directory, path))), resolve(root, path)]
  return candidates
    .filter((candidate) => !path.includes('\0') && isPathInside(candidate, root))
    .map((candidate) => relative(root, candidate).replaceAll(sep, '/'))
}

export async function getFileText(state: ChatState, path: string, line = 1): Promise<ActionOutput<'changes.getFile'>> {
  const { git } = state.checkout.objects
  for (const candidate of new Set(listCandidatePaths(state, path))) {
    const { stdout, exitCode, isTruncated } = await git(['cat-file', 'blob', `${state.scan.tree}:${candidate}`], {
      allowedExitCodes: 'any',
      maxBytes: MAX_TEXT_BYTES,
    })
    if (isTruncated) throw new BackchannelError('too_large', 'file_too_large', `"${path}" is larger than 8 MB.`)
    if (exitCode !== 0) continue
    if (stdout.subarray(0, BINARY_PROBE_BYTES).includes(0))
      throw new BackchannelError('invalid', 'unreadable_file', `"${path}" is not a text file.`)
    const lines = stdout.toString().split(/\r?\n/)
    if (lines.at(-1) === '') lines.pop()
    const startIndex = Math.max(0, Math.min(line - MAX_LINE_COUNT / 2, lines.length - MAX_LINE_COUNT))
    const text = lines.slice(startIndex, startIndex + MAX_LINE_COUNT).join('\n')
    return { path: candidate, text, startLine: startIndex + 1, lineCount: lines.length }
  }
  const message = `There is no file "${path}" in this chat’s repository, or Git ignores it.`
  throw new BackchannelError('not_found', 'no_such_file', message)
}
