import { service, Type, type Static } from '../../kernel/index.ts'
import { action } from './owner-actions.ts'

/** A named directory. */
export const Project = Type.Object({ name: Type.String(), directory: Type.String() })
export type Project = Static<typeof Project>

export interface ProjectFilter {
  /**
   * Only the projects that any agent may list and select. Use it wherever an agent supplies the name or reads the
   * result.
   */
  isSharedOnly?: boolean
}

export interface Projects {
  listProjects(filter?: ProjectFilter): Project[]
  /**
   * Finds a project by its name or by a directory inside it. Throws an error that lists the available projects if none
   * matches.
   */
  resolveProject(nameOrDirectory: string, filter?: ProjectFilter): Project
}

export const Projects = service<Projects>('projects@2')

const name = Type.String({ pattern: '\\S', maxLength: 80 })
const ProjectList = Type.Object({
  projects: Type.Array(
    Type.Object({ ...Project.properties, inConfig: Type.Boolean(), exists: Type.Boolean(), isShared: Type.Boolean() }),
  ),
})

export const projectActions = {
  'project.list': action('Lists the projects from the config file and from `project.add`.', {}, ProjectList),
  'project.add': action(
    'Adds a directory on the Backchannel host as a project. It is shared unless `shared` is false.',
    { name, directory: Type.String(), shared: Type.Optional(Type.Boolean()) },
    ProjectList,
  ),
  'project.listDirectories': action(
    'Lists up to 200 subdirectories of `directory`, by default the home directory, with hidden ones last. `prefix` filters them by name, ignoring case.',
    { directory: Type.Optional(Type.String({ maxLength: 4096 })), prefix: Type.Optional(Type.String()) },
    Type.Object({
      directory: Type.String(),
      /** Absent for the root directory. */
      parent: Type.Optional(Type.String()),
      subdirectories: Type.Array(Type.Object({ name: Type.String(), path: Type.String() })),
      isTruncated: Type.Boolean(),
    }),
  ),
  'project.share': action(
    'Sets whether any agent may list and select a project. Chats that are already in it stay there.',
    { name, shared: Type.Boolean() },
    ProjectList,
  ),
  'project.remove': action(
    'Removes a project that was added with `project.add`. Its directory and its chats are kept.',
    { name },
    ProjectList,
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof projectActions> {}
}
