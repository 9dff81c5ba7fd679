import { createHash } from 'node:crypto'
import { lstat, readdir } from 'node:fs/promises'
import { join } from 'node:path'

const MAX_ENTRY_COUNT = 20_000
const SKIPPED_NAMES = new Set(['.git', 'node_modules', '.venv', '__pycache__'])

/** Hashes the path, size and modification time of each file. Returns null above `MAX_ENTRY_COUNT` entries. */
export async function hashDirectory(root: string): Promise<string | null> {
  const hash = createHash('sha256')
  const directories = [root]
  let entryCount = 0
  for (const directory of directories) {
    const names = (await readdir(directory).catch(() => [])).filter((name) => !SKIPPED_NAMES.has(name)).sort()
    entryCount += names.length
    if (entryCount > MAX_ENTRY_COUNT) return null
    const paths = names.map((name) => join(directory, name))
    const allStats = await Promise.all(paths.map((path) => lstat(path).catch(() => undefined)))
    for (const [index, stats] of allStats.entries()) {
      if (stats?.isDirectory()) directories.push(paths[index]!)
      else hash.update(JSON.stringify([paths[index], stats?.size, stats?.mtimeMs]))
    }
  }
  return hash.digest('hex')
}
