import { defineCheck, type Finding } from '../../contracts/index.ts'
import { parseConfiguredProjects, resolveRealDirectory } from './directories.ts'

export const directoriesCheck = defineCheck({
  name: 'projects',
  run: ({ kernel: { config } }) =>
    parseConfiguredProjects((config.saved.projects ?? {}) as Record<string, string>, config.file)
      .filter(({ directory }) => !resolveRealDirectory(directory))
      .map(({ name, directory }): Finding => ({
        state: 'warning',
        text: `The project "${name}" has no directory at ${directory}.`,
        remedy: `Create it, or correct projects.${name}.`,
      })),
})
