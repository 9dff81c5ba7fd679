import { afterAll, beforeAll, expect, vi } from 'vitest'
import { startTestKernel } from '../../kit/index.ts'
import { GIT_ENVIRONMENT, openWorkingTree } from '../../support/git.js'

/** Starts one service for the tests of a file. The returned object gets its members before the first test. */
export function useChangesService(options) {
  const context = {}
  let projectCount = 0

  beforeAll(async () => {
    for (const [name, value] of Object.entries(GIT_ENVIRONMENT)) vi.stubEnv(name, value)
    context.service = await startTestKernel(options)
  })
  afterAll(() => context.service.close())

  context.addProject = async (directory, name = `project ${++projectCount}`) => {
    await context.service.act('project.add', { name, directory })
    return name
  }

  /** A chat in `repository`, with the helpers of its working tree. */
  context.createChat = async (repository, input) => {
    const { service } = context
    repository.project ??= await context.addProject(repository.directory)
    const { chatId, continuationToken } = await service.act('chat.create', { project: repository.project, ...input })
    const chat = service.chatWith(chatId, service.conversation())
    const list = (scope) => chat.act('changes.list', { scope })
    return {
      ...chat,
      ...openWorkingTree((await list()).directory),
      list,
      connectAgent: () => chat.call('continue_task', { continuationToken }),
      listPaths: async (scope) => (await list(scope)).files.map(({ path }) => path),
      getDiff: async (path, scope) => (await chat.act('changes.getDiff', { path, scope })).diff,
      getSummary: async () => (await chat.act('chat.view')).details.changes,
      /** Calls an action at the current revision. */
      apply: async (name, fields) => chat.act(name, { expectedRevision: (await list()).revision, ...fields }),
    }
  }
  return context
}

export const expectError = (promise, code, message = /./) =>
  expect(promise).rejects.toMatchObject({ code, message: expect.stringMatching(message) })

/** Leaves `tree` in a rebase that stopped at a conflict in `path`. */
export function startConflictingRebase(tree, path) {
  const branch = tree.git('branch', '--show-current')
  tree.git('switch', '--quiet', '--create', 'other')
  tree.commitFiles({ [path]: 'other\n' })
  tree.git('switch', '--quiet', branch)
  tree.commitFiles({ [path]: 'own\n' })
  expect(() => tree.git('rebase', 'other')).toThrow('could not apply')
}
