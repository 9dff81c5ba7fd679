// A commit is made from a temporary index, and the owner's index is updated afterwards. The temporary file remains until
// then, so that an interruption cannot leave the owner's index with a staged reversal of the commit.
import { readdir, rm } from 'node:fs/promises'
import { basename, join } from 'node:path'
import type { Checkout } from './checkout.ts'
import { refreshFilteredFiles } from './git/filters.ts'
import { joinRecords, splitRecords } from './git/paths.ts'
import { resolveCommit, type Repository } from './git/repository.ts'

/** The temporary indexes of the commits that are running in this process. */
const activeIndexFiles = new Set<string>()

/** The object store is named after its chat. The commit's parent follows this prefix. */
const getIndexPrefix = ({ objects }: Checkout): string => `backchannel-index-${basename(objects.directory)}-`

/** Sets the owner's index entries of `rawPaths` to those of `commit`. Linear, unlike `git reset` with many paths. */
export async function updateOwnerIndex({ write }: Repository, rawPaths: Set<string>, commit: string): Promise<void> {
  const { stdout } = await write(['ls-tree', '-r', '-z', commit])
  const nullId = '0'.repeat(commit.length)
  const removals = [...rawPaths].map((rawPath) => `0 ${nullId}\t${rawPath}`)
  const entries = splitRecords(stdout).filter((record) => rawPaths.has(record.slice(record.indexOf('\t') + 1)))
  await write(['update-index', '-z', '--index-info'], { input: joinRecords([...removals, ...entries]) })
  await write(['update-index', '-q', '--unmerged', '--ignore-submodules', '--refresh'], { allowedExitCodes: [1] })
  await refreshFilteredFiles(write)
}

/** Updates the owner's index if `HEAD` is the commit of `indexFile` on `parent`. Then removes `indexFile`. */
async function finishCommit(checkout: Checkout, indexFile: string, parent: string): Promise<void> {
  const { repository, emptyTree } = checkout
  const head = await resolveCommit(repository, 'HEAD')
  if (head && parent === ((await resolveCommit(repository, `${head}^`)) ?? emptyTree)) {
    const options = { variables: { GIT_INDEX_FILE: indexFile }, allowedExitCodes: 'any' } as const
    const { exitCode } = await repository.read(['diff-index', '--cached', '--quiet', head, '--'], options)
    if (exitCode === 0) {
      const changes = await checkout.compareTrees(parent, head)
      await updateOwnerIndex(repository, new Set(changes.flatMap(({ rawPaths }) => rawPaths)), head)
    }
  }
  await Promise.all([indexFile, `${indexFile}.lock`].map((path) => rm(path, { force: true })))
}

/** Never rejects. After a failure the temporary index remains, for the next call. */
export async function finishInterruptedCommits(checkout: Checkout): Promise<void> {
  const { gitDirectory } = checkout.repository
  const prefix = getIndexPrefix(checkout)
  for (const name of await readdir(gitDirectory).catch(() => [])) {
    const indexName = basename(name, '.lock')
    const indexFile = join(gitDirectory, indexName)
    if (name.startsWith(prefix) && !activeIndexFiles.has(indexFile))
      await finishCommit(checkout, indexFile, indexName.slice(prefix.length)).catch(() => {})
  }
}

/** Runs `commit` with the path of a temporary index. `parent` is the current commit, or the empty tree. */
export async function withCommitIndex<T>(
  checkout: Checkout,
  parent: string,
  commit: (indexFile: string) => Promise<T>,
): Promise<T> {
  const indexFile = join(checkout.repository.gitDirectory, getIndexPrefix(checkout) + parent)
  activeIndexFiles.add(indexFile)
  try {
    await rm(indexFile, { force: true })
    const result = await commit(indexFile)
    await rm(indexFile, { force: true })
    return result
  } catch (error) {
    await finishCommit(checkout, indexFile, parent).catch(() => {})
    throw error
  } finally {
    activeIndexFiles.delete(indexFile)
  }
}
