// Stores working files as objects, as `git add` would without filters.
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { ObjectStore, TreeEdits } from './object-store.ts'
import { joinRecords, quotePath, splitRecords } from './paths.ts'
import type { GitConfig, Repository } from './repository.ts'
import { buildFileReadVariables, type StatusEntry, type TreeEntry } from './status.ts'

/** A larger file is stored as a placeholder that holds its hash, so that a growing log does not fill the disk. */
export const MAX_STORED_FILE_BYTES = 32 * 1024 * 1024
/** The NUL makes Git treat the placeholder as binary. */
export const PLACEHOLDER_PREFIX = '\0backchannel large file '

/** From this many files, one uncompressed pack is faster to write and to read than loose objects. */
const MIN_PACKED_FILES = 100
const PACK_ARGS = ['-c', 'core.bigFileThreshold=0', '-c', 'pack.compression=0', '-c', 'core.fsync=none']

/** Uses a temporary index of only `files`. Their index entries determine line-ending conversion and file modes. */
export async function hashFiles(
  { read }: Repository,
  store: ObjectStore,
  config: GitConfig,
  files: StatusEntry[],
): Promise<TreeEdits> {
  const edits: TreeEdits = new Map(files.map(({ rawPath }) => [rawPath, undefined]))
  if (files.length === 0) return edits
  const indexFile = join(store.directory, 'scan-index')
  await Promise.all([indexFile, `${indexFile}.lock`].map((path) => rm(path, { force: true })))
  const variables = {
    ...buildFileReadVariables(config),
    GIT_INDEX_FILE: indexFile,
    GIT_OBJECT_DIRECTORY: store.objectDirectory,
  }
  const seeds = files
    .filter(({ indexEntry }) => indexEntry)
    .map(({ rawPath, indexEntry }) => `${indexEntry}\t${rawPath}`)
  if (seeds.length > 0) await read(['update-index', '-z', '--index-info'], { variables, input: joinRecords(seeds) })
  const packArgs = files.length >= MIN_PACKED_FILES ? PACK_ARGS : []
  await read([...packArgs, 'update-index', '--add', '--remove', '--replace', '-z', '--stdin'], {
    variables,
    input: joinRecords(files.map(({ rawPath }) => rawPath)),
  })
  const { stdout } = await read(['ls-files', '--stage', '-z'], { variables })
  for (const record of splitRecords(stdout)) {
    const tabIndex = record.indexOf('\t')
    // The entry is followed by its stage number.
    edits.set(record.slice(tabIndex + 1), record.slice(0, tabIndex - 2))
  }
  return edits
}

export async function hashLargeFile({ read }: Repository, { git }: ObjectStore, rawPath: string): Promise<TreeEntry> {
  const input = Buffer.from(`${quotePath(rawPath)}\n`, 'latin1')
  const { text: contentId } = await read(['hash-object', '--no-filters', '--stdin-paths'], { input })
  return `100644 ${(await git(['hash-object', '-w', '--stdin'], { input: PLACEHOLDER_PREFIX + contentId })).text}`
}
