import type { Dirent } from 'node:fs'
import { mkdir, open, readdir } from 'node:fs/promises'
import { dirname, join } from 'node:path'

const CHUNK_BYTES = 1024 * 1024

/** The list of omissions, in the backup. */
export const OMISSIONS_FILE = 'not-included.txt'

const EXCLUDED_PATHS = [
  // Copied separately, by `copyDatabase` and `copyConfig`.
  /^(backchannel\.db(-wal|-shm)?|config\.json)$/,
  /^(backups|service\.lock|[^/]+\.log|not-included\.txt)$/,
  // The files of trashed messages.
  /^trash$/,
  // A browser's profile cannot be copied while it is open, and holds the owner's sign-in.
  /^browser$/,
  // Regenerated from the database. A copy could be newer than the database snapshot.
  /^chats\/[^/]+\/(CHAT|rollout)\.md(\.new)?$/,
]

/** Ignores ENOENT, because the running service can move or delete a file during the backup. */
export function ignoreNotFound(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT') throw error
}

/** Yields each entry to copy in pre-order, including files of third-party plugins. `name` is relative to `home`. */
export async function* walkDataDirectory(
  home: string,
  directory = '',
): AsyncGenerator<{ name: string; entry: Dirent }> {
  const entries = (await readdir(join(home, directory), { withFileTypes: true }).catch(ignoreNotFound)) ?? []
  // Releasing an attachment moves it from uploads/ to chats/, so chats/ is visited last to avoid missing it.
  entries.sort((a, b) => Number(a.name === 'chats') - Number(b.name === 'chats'))
  for (const entry of entries) {
    const name = directory + entry.name
    if (EXCLUDED_PATHS.some((pattern) => pattern.test(name))) continue
    yield { name, entry }
    if (entry.isDirectory()) yield* walkDataDirectory(home, `${name}/`)
  }
}

/**
 * Returns the size in bytes, or `undefined` if `sourcePath` does not exist. Syncs after each chunk to bound dirty
 * pages.
 */
export async function copyFile(sourcePath: string, destinationPath: string): Promise<number | undefined> {
  await using source = await open(sourcePath).catch(ignoreNotFound)
  if (!source) return undefined
  await mkdir(dirname(destinationPath), { recursive: true, mode: 0o700 })
  await using target = await open(destinationPath, 'wx', 0o600 | ((await source.stat()).mode & 0o100))
  for await (const chunk of source.createReadStream({ highWaterMark: CHUNK_BYTES, autoClose: false })) {
    await target.appendFile(chunk)
    await target.datasync()
  }
  return (await target.stat()).size
}

export async function syncDirectory(path: string): Promise<void> {
  if (process.platform === 'win32') return
  await using directory = await open(path)
  await directory.sync()
}
