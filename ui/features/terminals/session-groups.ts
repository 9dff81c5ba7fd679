import type { ListedSession } from '../../../plugins/contracts/index.ts'

export interface SessionGroup {
  /** The project's name, or the directory of sessions that are in no project. */
  name: string
  sessions: ListedSession[]
}

/** Groups the sessions that match every word of `query`. `firstProject` leads, and the rest is newest first. */
export function groupSessions(sessions: ListedSession[], query: string, firstProject?: string): SessionGroup[] {
  const words = query.toLowerCase().split(/\s+/)
  const matches = sessions.filter(({ title, directory, project = '', agent, sessionId }) => {
    const text = `${title}\n${directory}\n${project}\n${agent}`.toLowerCase()
    return words.every((word) => text.includes(word) || word === sessionId.toLowerCase())
  })
  matches.sort((first, second) => (second.updatedAt ?? 0) - (first.updatedAt ?? 0))
  return [...Map.groupBy(matches, ({ project, directory }) => project ?? directory)]
    .map(([name, groupedSessions]) => ({ name, sessions: groupedSessions }))
    .sort((first, second) => Number(second.name === firstProject) - Number(first.name === firstProject))
}
