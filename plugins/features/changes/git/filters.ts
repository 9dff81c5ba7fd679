import { setTimeout } from 'node:timers/promises'
import type { Git } from './run.ts'

const INDEX_TIMESTAMP_RESOLUTION_MS = 1020

/**
 * Git rereads a file that is as new as the index, to the second. Reading runs no filter, so a filtered file, as of Git
 * LFS, would then count as modified. Call it after an owner action has written files or index entries.
 */
export async function refreshFilteredFiles(git: Git): Promise<void> {
  const args = ['grep', '--quiet', '--cached', 'filter=', '--', ':(glob)**/.gitattributes']
  if ((await git(args, { allowedExitCodes: [1] })).exitCode === 1) return
  await setTimeout(INDEX_TIMESTAMP_RESOLUTION_MS)
  await git(['update-index', '-q', '--unmerged', '--refresh', '--force-write-index'], { allowedExitCodes: 'any' })
}
