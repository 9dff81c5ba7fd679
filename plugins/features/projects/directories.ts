import { realpathSync, statSync } from 'node:fs'
import { dirname, isAbsolute, resolve } from 'node:path'
import { BackchannelError } from '../../../kernel/index.ts'
import { expandTilde } from '../../lib/paths.ts'
import type { Project } from '../../contracts/index.ts'

/** Trims `input`, strips the quotes that "Copy as path" adds, and expands `~`. */
export function expandPathInput(input: string): string {
  // The name of a directory may end with whitespace.
  if (input !== input.trimEnd() && resolveRealDirectory(input)) return input
  return expandTilde(input.trim().replace(/^(["'])(.*)\1$/, '$2'))
}

export const createInvalidDirectoryError = (path: string): BackchannelError =>
  new BackchannelError(
    'invalid',
    'invalid_directory',
    `"${path}" is not a directory on the computer that runs Backchannel. Give its full path.`,
  )

export const parseConfiguredProjects = (entries: Record<string, string>, configFile: string): Project[] =>
  Object.entries(entries).map(([name, path]) => ({
    name,
    directory: resolve(dirname(configFile), expandPathInput(path)),
  }))

/** Resolves symlinks. Returns undefined unless `path` is the absolute path of an existing directory. */
export function resolveRealDirectory(path: string): string | undefined {
  try {
    return isAbsolute(path) && statSync(path).isDirectory() ? realpathSync(path) : undefined
  } catch {
    return undefined
  }
}
