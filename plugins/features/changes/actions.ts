import type { ActionInput } from '../../contracts/index.ts'
import { commitChanges } from './commit.ts'
import { listCommits } from './commit-list.ts'
import { getFileDiff, getFileText, getImage } from './content.ts'
import { discardFile } from './discard.ts'
import type { GitFactory } from './git/run.ts'
import { assertRevision, type ChatState } from './inspector.ts'
import { buildChangeList } from './listing.ts'
import { mergeIntoBase } from './merge.ts'
import { createKeyedMutex } from './mutex.ts'
import { pushBranch } from './push.ts'

interface ReviewedInput {
  chatId: string
  expectedRevision: string
}

export function createHandlers(createGit: GitFactory, getState: (chatId: string) => Promise<ChatState>) {
  const runInChat = createKeyedMutex()
  const runInDirectory = createKeyedMutex()

  async function getReviewedState({ chatId, expectedRevision }: ReviewedInput): Promise<ChatState> {
    const state = await getState(chatId)
    assertRevision(state.scan.revision, expectedRevision)
    return state
  }

  /** Runs `write` on the state that the owner saw, after the chat's earlier writes. Returns the new revision too. */
  const runWrite = <T>(input: ReviewedInput, write: (state: ChatState) => Promise<T>) =>
    runInChat(input.chatId, async () => {
      const result = await write(await getReviewedState(input))
      return { result, revision: (await getState(input.chatId)).scan.revision }
    })

  return {
    'changes.list': async ({ chatId, scope = 'chat' }: ActionInput<'changes.list'>) =>
      buildChangeList(await getState(chatId), scope),
    'changes.getDiff': async ({ chatId, scope = 'chat', path }: ActionInput<'changes.getDiff'>) =>
      getFileDiff(await getState(chatId), scope, path),
    'changes.getFile': async ({ chatId, path, line }: ActionInput<'changes.getFile'>) =>
      getFileText(await getState(chatId), path, line),
    'changes.getImage': async ({ chatId, scope = 'chat', path }: ActionInput<'changes.getImage'>) =>
      getImage(await getState(chatId), scope, path),
    'changes.listCommits': async ({ chatId, target }: ActionInput<'changes.listCommits'>) =>
      listCommits(await getState(chatId), target),

    async 'changes.commit'(input: ActionInput<'changes.commit'>) {
      const commit = (state: ChatState) => commitChanges(state, input, () => getReviewedState(input))
      const { result, revision } = await runWrite(input, commit)
      return { commit: result, revision }
    },
    async 'changes.discard'(input: ActionInput<'changes.discard'>) {
      const { revision } = await runWrite(input, (state) => discardFile(state, input.path))
      return { revision }
    },
    async 'changes.merge'(input: ActionInput<'changes.merge'>) {
      const merge = (state: ChatState) =>
        runInDirectory(state.checkout.repository.commonDirectory, () => mergeIntoBase(createGit, state))
      return (await runWrite(input, merge)).result
    },
    'changes.push': async (input: ActionInput<'changes.push'>) => pushBranch(await getReviewedState(input), input),
  }
}
