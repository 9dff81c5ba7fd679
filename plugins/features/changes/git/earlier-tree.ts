// Reconstructs the files as they were at a time between two scans, from their change times.
import { posix } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { getLatestWriteTime, STAT_BATCH_SIZE, statFile } from './file-stats.ts'
import { writeTree, type ObjectStore, type TreeEdits } from './object-store.ts'
import { splitRecords } from './paths.ts'
import { buildEntry } from './status.ts'

/** A deletion sets the change time of the nearest directory that still exists. */
function getChangeTime(root: string, rawPath: string): number {
  const stats = statFile(root, rawPath)
  if (stats) return getLatestWriteTime(stats)
  return rawPath === '.' ? Infinity : getChangeTime(root, posix.dirname(rawPath))
}

/** Returns the id of `laterTree` with each path that changed after the wall-clock `time` as in `earlierTree`. */
export async function buildTreeAtTime(
  root: string,
  store: ObjectStore,
  [earlierTree, laterTree]: [string, string],
  time: number,
): Promise<string> {
  if (earlierTree === laterTree) return laterTree
  const { stdout } = await store.git(['diff-tree', '-r', '--raw', '--no-renames', '-z', earlierTree, laterTree])
  const records = splitRecords(stdout)
  const edits: TreeEdits = new Map()
  for (let index = 0; index < records.length; index += 2) {
    if (index % STAT_BATCH_SIZE === 0) await setImmediate()
    const [oldMode, , oldId] = records[index]!.slice(1).split(' ')
    const rawPath = records[index + 1]!
    if (getChangeTime(root, rawPath) > time) edits.set(rawPath, buildEntry(oldMode!, oldId!))
  }
  return edits.size > 0 ? writeTree(store, { tree: laterTree }, edits) : laterTree
}
