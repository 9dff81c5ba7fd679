// The actions on a chat's changes and worktree, in a small repository. changes.js times a large one.
import { randomUUID } from 'node:crypto'
import { rmSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { createGitRepository, openWorkingTree } from '../support/git.js'
import { createWorkloadFactory, withPreparation } from './workload.js'
import { PICTURE } from './workloads.js'

const project = 'repository'
const path = 'notes.txt'

async function addRepositoryProject(service) {
  const registerCleanup = (cleanup) => process.on('exit', cleanup)
  const repository = createGitRepository({ [path]: 'first\n' }, registerCleanup)
  repository.git('remote', 'add', 'origin', createGitRepository(undefined, registerCleanup).directory)
  await service.act('project.add', { name: project, directory: repository.directory })
}

async function createWorktreeChat(service) {
  const { chatId } = await service.act('chat.create', { project, worktree: true })
  while ((await service.act('chat.view', { chatId })).details.changes?.state !== 'ready') await sleep(10)
  const { worktree } = await service.act('worktree.get', { chatId })
  return { chatId, revision: worktree.revision, tree: openWorkingTree(worktree.directory) }
}

/** `prepareReview` leaves the chat with an edited file and a comment, and returns its id. */
export async function createGitWorkloads(service) {
  await addRepositoryProject(service)
  const { chatId, tree } = await createWorktreeChat(service)
  const act = (name, input) => service.act(name, { chatId, ...input })
  const createWorkload = createWorkloadFactory(act)
  const editFile = () => tree.writeFiles({ [path]: `${randomUUID()}\n` })
  const commitFile = () => tree.commitFiles({ [path]: `${randomUUID()}\n` })
  const withRevision = (prepare, input) =>
    withPreparation(prepare, async () => ({ ...input, expectedRevision: (await act('changes.list')).revision }))
  const comment = { id: 'comment', path, side: 'new', startLine: 1, endLine: 1, quote: 'first', text: 'Why?' }
  const saveComment = (id = randomUUID()) => act('changes.saveComment', { ...comment, id })
  const buildMessageInput = () => ({ id: randomUUID() })

  const gitCalls = [
    createWorkloadFactory(service.act)('worktree.getOffer', { project }),
    createWorkload('worktree.get'),
    createWorkload('changes.list', withPreparation(editFile)),
    createWorkload('changes.getDiff', { path }),
    createWorkload('changes.getFile', { path }),
    createWorkload(
      'changes.getImage',
      withPreparation(() => tree.writeFiles({ 'picture.png': PICTURE }), { path: 'picture.png' }),
    ),
    createWorkload('changes.saveComment', comment),
    createWorkload('changes.listComments'),
    createWorkload(
      'changes.deleteComment',
      withPreparation(() => saveComment(comment.id), { id: comment.id }),
    ),
    createWorkload('changes.sendComments', withPreparation(saveComment, buildMessageInput)),
    createWorkload('changes.discard', withRevision(editFile, { path })),
    createWorkload('changes.commit', withRevision(editFile, { message: 'Edit the notes' })),
    createWorkload('changes.listCommits', { target: 'merge' }),
    createWorkload('changes.push', withRevision(commitFile)),
    createWorkload('changes.requestResolution', buildMessageInput),
    createWorkload('changes.merge', withRevision(commitFile)),
    createWorkload(
      'worktree.restore',
      withPreparation(() => rmSync(tree.directory, { recursive: true })),
    ),
    createWorkload('worktree.deleteWithChat', async () => {
      const chat = await createWorktreeChat(service)
      return { chatId: chat.chatId, expectedRevision: chat.revision }
    }),
  ]
  async function prepareReview() {
    editFile()
    await saveComment()
    await act('changes.list')
    return chatId
  }
  return { gitCalls, prepareReview }
}
