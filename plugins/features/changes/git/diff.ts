import { extname } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import type { BoundedDiff, ChangedFile } from '../../../contracts/index.ts'
import type { ObjectStore } from './object-store.ts'
import { decodePath, splitRecords } from './paths.ts'

export interface FileChange {
  file: ChangedFile
  /** The old and new path of a rename, or else the one path. */
  rawPaths: string[]
  /** Absent on the side where the file does not exist. */
  oldObjectId?: string
  newObjectId?: string
}

/** Raster formats only: an SVG file is text, and can contain scripts. */
const IMAGE_TYPES: Record<string, string> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
  '.avif': 'image/avif',
  '.bmp': 'image/bmp',
  '.ico': 'image/x-icon',
}
const STATUSES: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' }
const KINDS_BY_MODE: Record<string, ChangedFile['kind']> = { 120000: 'symlink', 160000: 'submodule' }
const DIFF_ARGS = ['diff-tree', '-r', '--find-renames', '--no-ext-diff', '--no-textconv']
const PARSE_BATCH_SIZE = 2000

export const findImageType = (path: string): string | undefined => IMAGE_TYPES[extname(path).toLowerCase()]

const parseObjectId = (field: string): string | undefined => (/^0+$/.test(field) ? undefined : field)

/** `from` and `to` are ids of trees or commits. */
export async function listFileChanges(
  { git }: ObjectStore,
  from: string,
  to: string,
  paths: string[] = [],
): Promise<FileChange[]> {
  if (from === to) return []
  const records = splitRecords((await git([...DIFF_ARGS, '--raw', '--numstat', '-z', from, to, '--', ...paths])).stdout)
  const changes: FileChange[] = []
  let index = 0
  while (records[index]?.startsWith(':')) {
    if (changes.length % PARSE_BATCH_SIZE === PARSE_BATCH_SIZE - 1) await setImmediate()
    const [oldMode, newMode, oldId, newId, letters] = records[index++]!.slice(1).split(' ')
    const status = STATUSES[letters![0]!] ?? 'modified'
    const rawPaths = records.slice(index, (index += status === 'renamed' ? 2 : 1))
    const file: ChangedFile = { path: decodePath(rawPaths.at(-1)!), status, additions: 0, deletions: 0 }
    if (status === 'renamed') file.oldPath = decodePath(rawPaths[0]!)
    const kind = KINDS_BY_MODE[status === 'deleted' ? oldMode! : newMode!]
    if (kind) file.kind = kind
    changes.push({ file, rawPaths, oldObjectId: parseObjectId(oldId!), newObjectId: parseObjectId(newId!) })
  }
  // The line counts follow in the same order. Those of a rename are followed by its two paths.
  for (const { file } of changes) {
    const [additions, deletions] = records[index]!.split('\t', 2)
    index += file.status === 'renamed' ? 3 : 1
    if (additions === '-') file.kind = findImageType(file.path) ? 'image' : 'binary'
    else Object.assign(file, { additions: Number(additions), deletions: Number(deletions) })
  }
  return changes
}

/** Without `paths`, it covers every file. */
export async function readDiff(
  { git }: ObjectStore,
  [from, to]: [string, string],
  maxBytes: number,
  paths: string[] = [],
): Promise<BoundedDiff> {
  const { stdout, isTruncated } = await git([...DIFF_ARGS, '--patch', from, to, '--', ...paths], { maxBytes })
  return { diff: stdout.toString('utf8', 0, stdout.lastIndexOf('\n') + 1), isTruncated }
}
