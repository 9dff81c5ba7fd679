import { BackchannelError } from '../../../kernel/index.ts'
import { ConnectAgent, PlanDirectory, type ActionInput, type ActionOutput } from '../../contracts/index.ts'
import type { ChatDependencies } from './dependencies.ts'
import { renameChat, setProject } from './metadata.ts'

export async function createChat(
  dependencies: Pick<ChatDependencies, 'ctx' | 'db' | 'clock' | 'projects' | 'store' | 'feed'>,
  { title = '', project, worktree, ...choice }: ActionInput<'chat.create'>,
): Promise<ActionOutput<'chat.create'>> {
  const { ctx, db, clock, projects, store } = dependencies
  const planResponse =
    project && projects ? ctx.call(PlanDirectory, { project: projects.resolveProject(project), worktree }) : undefined
  if (worktree && !planResponse) {
    const message = project ? 'No enabled plugin can create a worktree.' : 'A worktree needs a project. Choose one.'
    throw new BackchannelError('invalid', 'worktree_unavailable', message)
  }
  const plan = planResponse && (await planResponse.plan)
  const createdChat = await db.write(() => {
    const chatId = store.chats.create(clock.now())
    renameChat(dependencies, chatId, title)
    setProject(dependencies, chatId, project)
    plan?.apply(chatId)
    const connection = ctx.call(ConnectAgent, { chatId, ...choice })
    if (choice.agent && !connection) {
      const message = `No enabled plugin can start the agent "${choice.agent}".`
      throw new BackchannelError('not_found', 'unknown_agent', message)
    }
    return { chatId, ...connection }
  })
  await plan?.waitUntilCreated(createdChat.chatId)
  return createdChat
}
