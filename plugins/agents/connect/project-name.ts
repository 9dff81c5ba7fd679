// Decides whether a stdio client's working directory becomes a project, and under which name.
import { existsSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { basename, join, relative, sep } from 'node:path'
import type { Project } from '../../contracts/index.ts'
import { isRealPathInside, resolveSymlinks } from '../../lib/paths.ts'

const MAX_NAME_LENGTH = 70

const isRepository = (directory: string): boolean => existsSync(join(directory, '.git'))

/** True for a directory that contains many unrelated projects, or may contain credentials, such as ~/.ssh. */
function isExcluded(directory: string, dataDirectory: string): boolean {
  if ([homedir(), tmpdir(), dataDirectory].some((path) => isRealPathInside(path, directory))) return true
  if (isRealPathInside(directory, dataDirectory)) return true
  const [firstSegment, ...otherSegments] = relative(resolveSymlinks(homedir()), resolveSymlinks(directory)).split(sep)
  const isHidden = firstSegment!.startsWith('.') && firstSegment !== '..'
  // Agents create their Git worktrees below their own hidden directories.
  const isNestedRepository = otherSegments.length > 0 && isRepository(directory)
  return isHidden && !isNestedRepository
}

/** A repository is a separate project even inside another project. */
function belongsToProject(directory: string, project: Project): boolean {
  if (isRepository(directory)) return resolveSymlinks(project.directory) === directory
  return isRealPathInside(directory, project.directory)
}

/** Returns an unused project name for `directory`, or `undefined` if it must not be added. */
export function chooseProjectName(directory: string, projects: Project[], dataDirectory: string): string | undefined {
  if (isExcluded(directory, dataDirectory)) return undefined
  if (projects.some((project) => belongsToProject(directory, project))) return undefined
  const usedNames = new Set(projects.map(({ name }) => name.toLowerCase()))
  const baseName = basename(directory).slice(0, MAX_NAME_LENGTH).trim()
  let name = baseName
  for (let suffix = 2; usedNames.has(name.toLowerCase()); suffix++) name = `${baseName} ${suffix}`
  return name
}
