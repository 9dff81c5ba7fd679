// A bare repository for one chat's snapshots. It borrows the project's objects, so reading adds none to the project.
import { mkdir, writeFile } from 'node:fs/promises'
import { devNull } from 'node:os'
import { join } from 'node:path'
import { quotePath } from './paths.ts'
import type { Repository } from './repository.ts'
import type { Git, GitFactory } from './run.ts'
import type { TreeEntry } from './status.ts'
import { buildReadVariables } from './variables.ts'

export interface ObjectStore {
  directory: string
  objectDirectory: string
  /** Runs without the owner's or the project's configuration. */
  git: Git
}

/** By raw path. `undefined` deletes the path. */
export type TreeEdits = Map<string, TreeEntry | undefined>

export async function openObjectStore(
  createGit: GitFactory,
  directory: string,
  { commonDirectory, objectFormat }: Repository,
): Promise<ObjectStore> {
  const objectDirectory = join(directory, 'objects')
  const git = createGit(directory, {
    ...buildReadVariables(),
    GIT_DIR: directory,
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_LITERAL_PATHSPECS: '1',
    GIT_SHALLOW_FILE: join(commonDirectory, 'shallow'),
  })
  await mkdir(directory, { recursive: true, mode: 0o700 })
  await git(['init', '--quiet', '--bare', '--template=', `--object-format=${objectFormat}`])
  await writeFile(join(objectDirectory, 'info', 'alternates'), `${quotePath(join(commonDirectory, 'objects'))}\n`)
  return { directory, objectDirectory, git }
}

/** Returns the id of the tree of `base` with `edits`. Unlike `write-tree`, it reads only the edited directories. */
export async function writeTree(
  { git }: ObjectStore,
  base: { commit?: string; tree?: string },
  edits: TreeEdits,
): Promise<string> {
  const deletions: string[] = []
  const modifications: string[] = []
  for (const [rawPath, entry] of edits) {
    if (entry) modifications.push(`M ${entry} ${quotePath(rawPath)}`)
    else deletions.push(`D ${quotePath(rawPath)}`)
  }
  const header = ['commit refs/scan', 'committer - <> 0 +0000', 'data 0']
  if (base.commit) header.push(`from ${base.commit}`)
  if (base.tree) header.push(`M 040000 ${base.tree} ""`)
  // The `reset` leaves the ref unwritten.
  const commands = [...header, ...deletions, ...modifications, 'ls ""', '', 'reset refs/scan', '']
  const settings = ['-c', 'core.fsync=none', '-c', 'core.ignoreCase=false', '-c', 'pack.compression=0']
  const { text } = await git([...settings, 'fast-import', '--quiet', '--depth=0'], {
    input: Buffer.from(commands.join('\n'), 'latin1'),
  })
  return text.split(/\s/)[2]!
}

export async function hasObject({ git }: ObjectStore, objectId: string): Promise<boolean> {
  return (await git(['cat-file', '-e', objectId], { allowedExitCodes: 'any' })).exitCode === 0
}

/** Protects `tree` from `pruneObjects`, until another tree is pinned as `name`. */
export async function pinTree({ git }: ObjectStore, name: string, tree: string): Promise<void> {
  await git(['update-ref', `refs/pins/${name}`, tree])
}

export async function pruneObjects({ git }: ObjectStore): Promise<void> {
  // These commands would rewrite the project's list of shallow commits.
  const variables = { GIT_SHALLOW_FILE: undefined }
  // It fails in a partial clone, where blobs are missing. Then the packs stay until the chat is deleted.
  const repackFlags = ['-A', '-d', '-l', '-n', '-q', '--no-write-bitmap-index', '--unpack-unreachable=1.hour.ago']
  await git(['repack', ...repackFlags], { variables, allowedExitCodes: 'any' })
  await git(['prune', '--expire=1.hour.ago'], { variables })
}
