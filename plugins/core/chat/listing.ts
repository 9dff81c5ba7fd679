import { ChatSection, type ActionInput, type ActionOutput } from '../../contracts/index.ts'
import type { ChatDependencies } from './dependencies.ts'
import { listAttentionChatIds, buildSummary } from './summary.ts'

/** Fetching one row more than `limit` shows whether there are more rows. */
const addProbeRow = (limit: number): number => Math.min(limit + 1, Number.MAX_SAFE_INTEGER)

export function listChats(
  dependencies: Pick<ChatDependencies, 'ctx' | 'store' | 'presence' | 'waits'>,
  { limit, sectionLimits }: ActionInput<'chat.list'>,
): ActionOutput<'chat.list'> {
  const { store } = dependencies
  const attentionChatIds = listAttentionChatIds(dependencies)
  if (!sectionLimits) {
    const rows = store.chats.listOverviews(limit && addProbeRow(limit))
    const chats = rows.slice(0, limit).map((chat) => buildSummary(dependencies, chat))
    return { chats, hasMore: rows.length > chats.length, calling: attentionChatIds }
  }

  const chats: ActionOutput<'chat.list'>['chats'] = []
  const sectionsWithMore: ChatSection[] = []
  for (const section of ChatSection.enum) {
    const rows = store.chats.listSection(section, addProbeRow(sectionLimits[section]))
    if (rows.length > sectionLimits[section]) sectionsWithMore.push(section)
    for (const chat of rows.slice(0, sectionLimits[section])) chats.push(buildSummary(dependencies, chat))
  }
  return { chats, hasMore: sectionsWithMore.length > 0, sectionsWithMore, calling: attentionChatIds }
}
