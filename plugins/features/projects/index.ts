import { resolve } from 'node:path'
import { BackchannelError, definePlugin, Type } from '../../../kernel/index.ts'
import {
  Db,
  implement,
  OwnerActions,
  projectActions,
  Projects,
  type ActionOutput,
  type Project,
  type ProjectFilter,
} from '../../contracts/index.ts'
import { isPathInside } from '../../lib/paths.ts'
import { directoriesCheck } from './check.ts'
import {
  createInvalidDirectoryError,
  expandPathInput,
  parseConfiguredProjects,
  resolveRealDirectory,
} from './directories.ts'
import { listSubdirectories } from './subdirectories.ts'

const ProjectsConfig = Type.Object(
  {
    projects: Type.Record(Type.String(), Type.String({ minLength: 1 }), {
      default: {},
      fileOnly: true,
      independentEntries: true,
      title: 'Projects in the config file',
      description: 'Directories by name. A relative path is resolved against the config file’s directory.',
    }),
  },
  { title: 'Projects' },
)

const migrations = [
  'CREATE TABLE projects (name TEXT PRIMARY KEY, directory TEXT NOT NULL) STRICT',
  // An existing row may be a client's working directory, which the owner never shared.
  'ALTER TABLE projects ADD COLUMN isShared INTEGER NOT NULL DEFAULT 0',
]

const matchName = (name: string) => (project: Project) => project.name.toLowerCase() === name.trim().toLowerCase()

export default definePlugin({
  name: 'projects',
  provides: Projects,
  needs: { db: Db },
  config: { at: '', schema: ProjectsConfig },
  checks: [directoriesCheck],
  setup(ctx, { db }) {
    db.migrate(ctx.name, migrations)
    const selectProjects = db.prepare<Project>('SELECT name, directory FROM projects WHERE isShared OR NOT ?')
    const insertProject = db.prepare('INSERT INTO projects VALUES (?, ?, ?)')
    const updateSharing = db.prepare('UPDATE projects SET isShared = ? WHERE name = ?')
    const deleteProject = db.prepare('DELETE FROM projects WHERE name = ?')

    const { config } = ctx.kernel
    const isResolved = ({ name }: Project): boolean => config.getReferenceError(['projects', name]) === undefined
    const listConfiguredProjects = (): Project[] =>
      parseConfiguredProjects(ctx.config.projects, config.file).filter(isResolved)
    const isConfigured = (name: string): boolean => listConfiguredProjects().some(matchName(name))
    const listProjects = ({ isSharedOnly = false }: ProjectFilter = {}): Project[] =>
      [
        ...listConfiguredProjects(),
        ...selectProjects.all(Number(isSharedOnly)).filter(({ name }) => !isConfigured(name)),
      ].sort((a, b) => a.name.localeCompare(b.name))

    function findInnermostProject(path: string | undefined, projects: Project[]): Project | undefined {
      if (!path) return undefined
      const ancestors: { project: Project; pathLength: number }[] = []
      for (const project of projects) {
        const realPath = resolveRealDirectory(project.directory)
        if (realPath && isPathInside(path, realPath)) ancestors.push({ project, pathLength: realPath.length })
      }
      return ancestors.sort((a, b) => b.pathLength - a.pathLength)[0]?.project
    }

    function resolveProject(nameOrPath: string, filter?: ProjectFilter): Project {
      const projects = listProjects(filter)
      const project =
        projects.find(matchName(nameOrPath)) ??
        findInnermostProject(resolveRealDirectory(expandPathInput(nameOrPath)), projects)
      if (project) return project
      const projectNames = projects.map(({ name }) => name).join(', ')
      const hint = projectNames
        ? `Choose from: ${projectNames}; or leave the project out.`
        : 'There are none yet, so leave the project out.'
      throw new BackchannelError(
        'not_found',
        'unknown_project',
        `There is no project "${nameOrPath.slice(0, 200)}". ${hint}`,
      )
    }

    function addProject(name: string, input: string, isShared: boolean): void {
      const directory = expandPathInput(input)
      if (!resolveRealDirectory(directory)) throw createInvalidDirectoryError(directory)
      const existingProject = listProjects().find(matchName(name))
      if (!existingProject) insertProject.run(name.trim().replaceAll(/\s/g, ' '), resolve(directory), Number(isShared))
      else if (existingProject.directory !== resolve(directory)) {
        throw new BackchannelError(
          'conflict',
          'name_taken',
          `There is already a project "${existingProject.name}". Choose another name.`,
        )
      }
    }

    function assertNotInConfig(name: string): void {
      if (isConfigured(name))
        throw new BackchannelError('forbidden', 'file_only', `Remove "${name}" from ${ctx.kernel.config.file}.`)
    }

    function removeProject(name: string): void {
      assertNotInConfig(name)
      deleteProject.run(listProjects().find(matchName(name))?.name ?? name)
    }

    function setSharing(name: string, isShared: boolean): void {
      // A project of the config file is always shared.
      if (!isShared) assertNotInConfig(name)
      updateSharing.run(Number(isShared), resolveProject(name).name)
    }

    function buildProjectList(): ActionOutput<'project.list'> {
      const sharedNames = new Set(listProjects({ isSharedOnly: true }).map(({ name }) => name))
      const projects = listProjects().map((project) => ({
        ...project,
        inConfig: isConfigured(project.name),
        exists: !!resolveRealDirectory(project.directory),
        isShared: sharedNames.has(project.name),
      }))
      return { projects }
    }
    ctx.add(
      OwnerActions,
      ...implement(projectActions, {
        'project.list': buildProjectList,
        'project.add': ({ name, directory, shared = true }) =>
          db.write(() => addProject(name, directory, shared)).then(buildProjectList),
        'project.listDirectories': ({ directory, prefix }) => listSubdirectories(directory, prefix),
        'project.share': ({ name, shared }) => db.write(() => setSharing(name, shared)).then(buildProjectList),
        'project.remove': ({ name }) => db.write(() => removeProject(name)).then(buildProjectList),
      }),
    )
    return { listProjects, resolveProject }
  },
})
