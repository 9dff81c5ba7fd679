// Which projects a conversation may select: the shared ones, and the one in which its own client runs.
import { isBackchannelError } from '../../../kernel/index.ts'
import { buildDirectoryGrantSubject, StdioMeta, type Project, type ToolCall } from '../../contracts/index.ts'
import type { ChatDependencies } from './dependencies.ts'

type Dependencies = Pick<ChatDependencies, 'projects' | 'ownerApi'>

function findProject({ projects }: Dependencies, nameOrDirectory: string, isSharedOnly: boolean): Project | undefined {
  try {
    return projects?.resolveProject(nameOrDirectory, { isSharedOnly })
  } catch (error) {
    if (isBackchannelError(error) && error.code === 'unknown_project') return undefined
    throw error
  }
}

/** Returns the project that contains a stdio client's working directory. An unshared project requires a valid grant. */
export function findClientProject(dependencies: Dependencies, { meta }: ToolCall): Project | undefined {
  const directory = meta[StdioMeta.directory]
  const grant = meta[StdioMeta.directoryGrant]
  if (typeof directory !== 'string') return undefined
  const isGranted =
    typeof grant === 'string' && dependencies.ownerApi.verifySignature(buildDirectoryGrantSubject(directory), grant)
  return findProject(dependencies, directory, !isGranted)
}

/** Returns the name of the requested project. Throws an error that lists the shared projects if access is denied. */
export function resolveAgentProject(dependencies: Dependencies, call: ToolCall, nameOrDirectory: string): string {
  const clientProject = findClientProject(dependencies, call)
  if (clientProject && findProject(dependencies, nameOrDirectory, false)?.name === clientProject.name)
    return clientProject.name
  return dependencies.projects?.resolveProject(nameOrDirectory, { isSharedOnly: true }).name ?? nameOrDirectory
}
