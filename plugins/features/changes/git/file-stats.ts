import { lstatSync, type Stats } from 'node:fs'
import { resolveRawPath } from './paths.ts'

/** The number of `statFile` calls between two turns of the event loop. */
export const STAT_BATCH_SIZE = 256

/** Synchronous, because a promise for each file costs ten times as much. */
export function statFile(root: string, rawPath: string): Stats | undefined {
  try {
    return lstatSync(resolveRawPath(root, rawPath))
  } catch {
    return undefined
  }
}

/** The change time plus the file system's timestamp resolution, within which a second write leaves the metadata equal. */
export const getLatestWriteTime = ({ ctimeMs }: Stats): number => ctimeMs + (ctimeMs % 1000 === 0 ? 2000 : 20)
