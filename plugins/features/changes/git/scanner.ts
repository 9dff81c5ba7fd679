// Turns the working files into a tree object. It hashes only the files whose metadata changed since the last scan.
import { hash } from 'node:crypto'
import type { Stats } from 'node:fs'
import { setImmediate } from 'node:timers/promises'
import { getLatestWriteTime, STAT_BATCH_SIZE, statFile } from './file-stats.ts'
import { hashFiles, hashLargeFile, MAX_STORED_FILE_BYTES } from './hashing.ts'
import { writeTree, type ObjectStore, type TreeEdits } from './object-store.ts'
import { readConfig, type GitConfig, type Repository } from './repository.ts'
import { readStatus, type Status, type StatusEntry, type TreeEntry } from './status.ts'

export interface Scan extends Status {
  tree: string
  /** Identifies `tree`, `head` and `branch`. */
  revision: string
  /** The paths that were written since the previous scan, if nothing else has changed. */
  delta?: { previousTree: string; rawPaths: string[] }
  config: GitConfig
}

interface HashedFile {
  signature: string
  entry: TreeEntry | undefined
}

/** Returns the edits that turn the result of `previous` into that of `next`, unless `next` has dropped a path. */
function subtractEdits(next: TreeEdits, previous: TreeEdits): TreeEdits | undefined {
  if (previous.keys().some((path) => !next.has(path))) return undefined
  const edits = new Map(next.entries().filter(([path, entry]) => !previous.has(path) || previous.get(path) !== entry))
  // Deleting a file's path would also delete a directory that an earlier edit put there.
  return edits.values().every(Boolean) ? edits : undefined
}

/** The returned function must not be called concurrently. */
export function createScanner(repository: Repository, store: ObjectStore, prefix: string): () => Promise<Scan> {
  let hashedFiles = new Map<string, HashedFile>()
  let previousScan: { head?: string; edits: TreeEdits; tree: string } | undefined

  async function hashModifiedFiles(files: StatusEntry[], config: GitConfig): Promise<void> {
    const startedAt = Date.now()
    const results = new Map<string, HashedFile>()
    const unhashedFiles: StatusEntry[] = []

    async function inspectFile(file: StatusEntry, stats: Stats | undefined): Promise<void> {
      if (!stats) return
      const { rawPath } = file
      const signature = `${stats.ctimeMs} ${stats.mtimeMs} ${stats.size} ${stats.ino} ${file.indexEntry}`
      const cachedFile = hashedFiles.get(rawPath)
      if (cachedFile?.signature === signature) return void results.set(rawPath, cachedFile)
      const result: HashedFile = {
        signature: stats.isDirectory() || getLatestWriteTime(stats) > startedAt ? '' : signature,
        entry: undefined,
      }
      results.set(rawPath, result)
      if (stats.isDirectory()) {
        // Git rejects a nested repository that has no commit.
        const gitlinks = await hashFiles(repository, store, config, [file]).catch(() => undefined)
        result.entry = gitlinks?.get(rawPath)
      } else if (stats.size > MAX_STORED_FILE_BYTES) result.entry = await hashLargeFile(repository, store, rawPath)
      else if (stats.isFile() || stats.isSymbolicLink()) unhashedFiles.push(file)
    }

    for (const [index, file] of files.entries()) {
      if (index % STAT_BATCH_SIZE === STAT_BATCH_SIZE - 1) await setImmediate()
      await inspectFile(file, statFile(repository.root, file.rawPath))
    }
    for (const [rawPath, entry] of await hashFiles(repository, store, config, unhashedFiles)) {
      const result = results.get(rawPath)
      if (result) result.entry = entry
    }
    hashedFiles = results
  }

  async function buildTree(head: string | undefined, edits: TreeEdits): Promise<Pick<Scan, 'tree' | 'delta'>> {
    const newEdits = previousScan && previousScan.head === head ? subtractEdits(edits, previousScan.edits) : undefined
    if (!previousScan || !newEdits) return { tree: await writeTree(store, { commit: head }, edits) }
    const { tree: previousTree } = previousScan
    if (newEdits.size === 0) return { tree: previousTree }
    const tree = await writeTree(store, { tree: previousTree }, newEdits)
    return { tree, delta: { previousTree, rawPaths: [...newEdits.keys()] } }
  }

  return async () => {
    const config = await readConfig(repository)
    const status = await readStatus(repository, config, prefix)
    const { head, branch, entries } = status
    const modifiedFiles = entries.filter(({ state }) => state === 'modified')
    await hashModifiedFiles(modifiedFiles, config)
    const edits: TreeEdits = new Map()
    for (const { rawPath, state, indexEntry } of entries)
      edits.set(rawPath, state === 'clean' ? indexEntry : hashedFiles.get(rawPath)?.entry)
    const { tree, delta } = await buildTree(head, edits)
    previousScan = { head, edits, tree }
    const revision = hash('sha256', `${tree} ${head} ${branch}`).slice(0, 32)
    return { ...status, tree, delta, revision, config }
  }
}
