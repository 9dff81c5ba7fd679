// Caches comparisons of trees. After a few files are edited, only those are compared again.
import { listFileChanges, type FileChange } from './diff.ts'
import type { ObjectStore } from './object-store.ts'
import { decodePath } from './paths.ts'
import type { Scan } from './scanner.ts'

const MAX_CACHED_COMPARISONS = 8
const MAX_DELTA_PATHS = 50

/** `delta` is that of the scan whose tree is `to`. */
export type CompareTrees = (from: string, to: string, delta?: Scan['delta']) => Promise<FileChange[]>

const getRawPath = ({ rawPaths }: FileChange): string => rawPaths.at(-1)!

/** Returns `undefined` if the edits of `rawPaths` could affect a rename, or cannot be passed as arguments. */
async function updateComparison(
  store: ObjectStore,
  [from, to]: [string, string],
  previousChanges: FileChange[],
  rawPaths: string[],
): Promise<FileChange[] | undefined> {
  const paths = rawPaths.map(decodePath)
  if (paths.length > MAX_DELTA_PATHS || paths.some((path) => path.includes('\uFFFD'))) return undefined
  const editedPaths = new Set(rawPaths)
  const isEdited = (change: FileChange): boolean => change.rawPaths.some((path) => editedPaths.has(path))
  const newChanges = await listFileChanges(store, from, to, paths)
  const hasRenameSource = [...previousChanges, ...newChanges].some(
    ({ file }) => file.status === 'deleted' || file.oldPath,
  )
  const editedChanges = [...previousChanges.filter(isEdited), ...newChanges]
  if (hasRenameSource && editedChanges.some(({ file }) => file.status !== 'modified')) return undefined
  const changes = [...previousChanges.filter((change) => !isEdited(change)), ...newChanges]
  return changes.sort((a, b) => (getRawPath(a) < getRawPath(b) ? -1 : 1))
}

export function createComparisonCache(store: ObjectStore): CompareTrees {
  const results = new Map<string, Promise<FileChange[]>>()

  const computeChanges: CompareTrees = async (from, to, delta) => {
    const previousChanges = delta && (await results.get(from + delta.previousTree))
    const updatedChanges =
      previousChanges && (await updateComparison(store, [from, to], previousChanges, delta.rawPaths))
    return updatedChanges ?? listFileChanges(store, from, to)
  }

  return (from, to, delta) => {
    const key = from + to
    const result = results.get(key) ?? computeChanges(from, to, delta)
    result.catch(() => results.delete(key))
    results.delete(key)
    results.set(key, result)
    if (results.size > MAX_CACHED_COMPARISONS) results.delete(results.keys().next().value!)
    return result
  }
}
