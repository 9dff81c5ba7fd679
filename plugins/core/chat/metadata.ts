// Updates a chat's title, list state and project. Each setter runs inside a transaction.
import { BackchannelError } from '../../../kernel/index.ts'
import { ProjectChanged, type ChatSummary } from '../../contracts/index.ts'
import type { ChatDependencies } from './dependencies.ts'
import { buildSummary } from './summary.ts'

export function renameChat(
  { store, feed }: Pick<ChatDependencies, 'store' | 'feed'>,
  chatId: string,
  title: string,
): void {
  store.chats.update(store.chats.get(chatId).id, {
    ownerTitle: /[^\s\p{Cf}]/u.test(title) ? title.replaceAll(/\s+/g, ' ').trim() : null,
  })
  feed.markChatChanged(chatId)
}

export function setListState(
  dependencies: Pick<ChatDependencies, 'ctx' | 'store' | 'feed' | 'presence' | 'waits'>,
  chatId: string,
  listState: 'pinned' | 'archived',
  isEnabled: boolean,
): void {
  const { store, feed } = dependencies
  const chat = store.chats.getOverview(chatId)
  const isNeedDismissed = isEnabled && listState === 'archived' && buildSummary(dependencies, chat).needsOwner ? 1 : 0
  if (isEnabled || chat.listState === listState)
    store.chats.update(chatId, { listState: isEnabled ? listState : null, isNeedDismissed })
  feed.markChatChanged(chatId)
}

/** Unarchives a chat whose `needsOwner` became true after it was archived. Runs outside any transaction. */
export function unarchiveIfNeeded(
  dependencies: Pick<ChatDependencies, 'ctx' | 'db' | 'store' | 'feed' | 'presence' | 'waits'>,
  { id: chatId, archived, needsOwner }: ChatSummary,
): void {
  const { ctx, db, store } = dependencies
  if (!archived || !needsOwner || store.chats.get(chatId).isNeedDismissed) return
  db.writeWithRetry(() => {
    if (store.chats.has(chatId) && !store.chats.get(chatId).isNeedDismissed)
      setListState(dependencies, chatId, 'archived', false)
  }).catch((err: unknown) => ctx.log.error({ err, chatId }, 'failed to unarchive a chat that needs the owner'))
}

export function setProject(
  { ctx, store, feed, projects }: Pick<ChatDependencies, 'ctx' | 'projects' | 'store' | 'feed'>,
  chatId: string,
  project: string | undefined,
): void {
  if (project && !projects) {
    throw new BackchannelError('not_found', 'unknown_project', 'Projects are disabled. Omit the project.')
  }
  const previousName = store.chats.get(chatId).project
  const name = project ? projects!.resolveProject(project).name : null
  store.chats.update(chatId, { project: name })
  feed.markChatChanged(chatId)
  if (name === previousName) return
  store.chats.update(chatId, { directory: null })
  ctx.call(ProjectChanged, { chatId })
}
