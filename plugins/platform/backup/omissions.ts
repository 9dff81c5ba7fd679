// Lists the files that the installation depends on but that a backup does not include.
import { existsSync } from 'node:fs'
import { dirname, isAbsolute, join, resolve } from 'node:path'
import { getErrorMessage } from '../../../kernel/index.ts'
import { listReferencedFiles } from '../../lib/config/references.ts'
import { readRawConfig } from '../../lib/config/file.ts'
import { isPathInside } from '../../lib/paths.ts'
import { getWorkspaceRoot, getWorktreesDirectory } from '../../lib/workspaces.ts'

export interface Omission {
  path: string
  /** Completes "Not included: …". */
  description: string
}

function listPluginModules({ plugins }: Record<string, unknown>, configFile: string): string[] {
  return Object.values(plugins ?? {})
    .filter((specifier) => typeof specifier === 'string' && (specifier.startsWith('.') || isAbsolute(specifier)))
    .map((specifier) => resolve(dirname(configFile), specifier as string))
}

function listConfigDependencies(home: string, configFile: string): Omission[] {
  let writtenConfig
  try {
    writtenConfig = readRawConfig(configFile)
  } catch (error) {
    return [
      { path: configFile, description: `any file that the config refers to, because of ${getErrorMessage(error)}` },
    ]
  }
  const paths = new Set([
    ...listReferencedFiles(writtenConfig, configFile),
    ...listPluginModules(writtenConfig, configFile),
  ])
  return [...paths]
    .filter((path) => !isPathInside(path, home))
    .map((path) => ({ path, description: `${path}, which the config file refers to` }))
}

export function listExternalOmissions(home: string, configFile: string): Omission[] {
  const browserDirectory = join(home, 'browser')
  const workspaceRoot = getWorkspaceRoot(home)
  const worktreesDirectory = getWorktreesDirectory(home)
  const directories = [
    {
      path: browserDirectory,
      description: "the browser's sign-in. After a restore, install the browser and sign in again",
    },
    { path: workspaceRoot, description: `${workspaceRoot}, the workspaces of chats without a project` },
    {
      path: worktreesDirectory,
      description: `${worktreesDirectory}, the chats' Git worktrees. Their commits are in each project's repository, but their uncommitted files are only there`,
    },
  ]
  return [...listConfigDependencies(home, configFile), ...directories.filter(({ path }) => existsSync(path))]
}
