// The path of Node to save in another program's settings. `process.execPath` has its symlinks resolved, so under a
// package manager such as Homebrew it names one version, which the next upgrade removes.
import { existsSync, realpathSync } from 'node:fs'
import { basename, delimiter, isAbsolute, join } from 'node:path'

/** Directories that `npm run`, `npx`, Yarn and fnm add to `PATH` for one command or one shell. */
const TEMPORARY_DIRECTORY = /[/\\](node_modules[/\\]\.bin|node-gyp-bin|fnm_multishells|yarn--[\d.-]+|xfs-\w+)([/\\]|$)/

/** The entries of `PATH` that still apply after this shell has exited. */
export function listPersistentPathEntries(searchPath = process.env.PATH ?? ''): string[] {
  return searchPath.split(delimiter).filter((entry) => isAbsolute(entry) && !TEMPORARY_DIRECTORY.test(entry))
}

function isCurrentNode(path: string): boolean {
  return existsSync(path) && realpathSync(path) === process.execPath
}

/** A symlink to this Node from `PATH` or from its own command line; without one, `process.execPath`. */
export function findStableNodePath(): string {
  const executableNames = new Set([basename(process.execPath), process.platform === 'win32' ? 'node.exe' : 'node'])
  const candidates = listPersistentPathEntries().flatMap((entry) =>
    [...executableNames].map((name) => join(entry, name)),
  )
  if (isAbsolute(process.argv0) && !TEMPORARY_DIRECTORY.test(process.argv0)) candidates.push(process.argv0)
  return candidates.find((path) => path !== process.execPath && isCurrentNode(path)) ?? process.execPath
}

/** `versioned`: this Node by its resolved path, although a symlink to it exists. `other`: another program. */
export type NodePathState = 'current' | 'versioned' | 'missing' | 'other'

export function classifyNodePath(savedPath: string): NodePathState {
  if (!isAbsolute(savedPath)) return 'other'
  if (!existsSync(savedPath)) return 'missing'
  if (!isCurrentNode(savedPath)) return 'other'
  return savedPath === process.execPath && findStableNodePath() !== savedPath ? 'versioned' : 'current'
}
