import { mkdirSync, statSync } from 'node:fs'

/**
 * Creates `directory` and its missing parents inside `dataDirectory`, with owner-only permissions. Throws `ENOENT` if the data
 * directory has been moved or deleted: recreating it would keep the owner from moving it back.
 */
export function createDataSubdirectory(dataDirectory: string, directory: string): void {
  statSync(dataDirectory)
  mkdirSync(directory, { recursive: true, mode: 0o700 })
}
