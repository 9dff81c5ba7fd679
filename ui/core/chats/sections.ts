import type { ChatSection, ChatSummary } from '../../../plugins/contracts/index.ts'

export type Grouping = 'recent' | 'projects'

export interface Section {
  key: string
  /** Absent for the plain list of recent chats. */
  heading?: string
  project?: string
  chats: ChatSummary[]
}

/** The `chat.list` section that contains the chat. */
export function getSection({ archived, pinned }: ChatSummary): ChatSection {
  if (archived) return 'archived'
  return pinned ? 'pinned' : 'recent'
}

/** `chats` must be sorted by recency. The project sections keep that order. */
export function groupIntoSections(chats: ChatSummary[], grouping: Grouping): Section[] {
  const sections = new Map<string, Section>()
  for (const chat of chats) {
    const header = getSectionHeader(chat, grouping)
    const section = sections.get(header.key) ?? { ...header, chats: [] }
    section.chats.push(chat)
    sections.set(header.key, section)
  }
  const getSortRank = ({ key }: Section): number => ['no-project', 'archived'].indexOf(key)
  return [...sections.values()].sort((a, b) => getSortRank(a) - getSortRank(b))
}

function getSectionHeader({ archived, pinned, project }: ChatSummary, grouping: Grouping): Omit<Section, 'chats'> {
  if (archived) return { key: 'archived', heading: 'Archived' }
  if (pinned) return { key: 'pinned', heading: 'Pinned' }
  if (grouping === 'recent') return { key: 'recent' }
  return project
    ? { key: `project:${project}`, heading: project, project }
    : { key: 'no-project', heading: 'No project' }
}
