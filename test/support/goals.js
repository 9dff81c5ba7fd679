import { createTempDirectory } from './directories.js'
import { createGitRepository } from './git.js'
import { startService } from './service.js'

export const createGitDirectory = (files) => createGitRepository(files).directory

/** Adds helpers for the owner's and the agent's goal operations to `chat`. */
export const addGoalHelpers = (chat) =>
  Object.assign(chat, {
    getGoal: () => chat.act('goal.get'),
    async startGoal(options) {
      await chat.act('goal.set', { markdown: 'Ship it', ...options })
      return chat.act('goal.run')
    },
    async claimCompletion() {
      const { revision } = await chat.call('goal_read')
      return chat.call('goal_finish', { expectedRevision: revision, status: 'completed', summary: 'All tests pass.' })
    },
  })

/** A service with one working chat in the project `app`, whose directory is `directory`. */
export async function startProjectChat({ directory = createTempDirectory(), config, plugins } = {}) {
  const fullConfig = { projects: { app: directory }, ...config }
  const service = await startService({ config: fullConfig, plugins })
  const chat = addGoalHelpers(await service.openChat('On it.'))
  await chat.act('chat.setProject', { project: 'app' })
  return { service, chat, directory, config: fullConfig }
}
