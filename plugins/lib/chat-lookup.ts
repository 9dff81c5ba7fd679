// Selects the chat that a command's argument names.
import { BackchannelError } from '../../kernel/index.ts'
import type { ChatSummary } from '../contracts/index.ts'
import { sanitizeLine } from './plain-text.ts'

const MAX_LISTED_CHATS = 10

const normalizeTitle = (title: string): string => title.normalize().trim().replaceAll(/\s+/g, ' ').toLowerCase()

/** Matches by id, exact title or title substring, in that order. Active chats take precedence over archived ones. */
export function findChat(chats: ChatSummary[], query: string | undefined, argumentName: string): ChatSummary {
  const normalizedQuery = normalizeTitle(query ?? '')
  const activeChats = chats.filter(({ archived }) => !archived)
  const hasExactTitle = ({ title }: ChatSummary): boolean => normalizeTitle(title) === normalizedQuery
  const hasPartialTitle = ({ title }: ChatSummary): boolean =>
    normalizedQuery !== '' && normalizeTitle(title).includes(normalizedQuery)
  const matchesByPriority =
    query === undefined
      ? [activeChats]
      : [
          chats.filter(({ id }) => id === normalizedQuery),
          activeChats.filter(hasExactTitle),
          chats.filter(hasExactTitle),
          activeChats.filter(hasPartialTitle),
        ]
  const matches = matchesByPriority.find(({ length }) => length > 0) ?? []
  if (matches.length === 1) return matches[0]!
  if (chats.length === 0)
    throw new BackchannelError('not_found', 'unknown_chat', 'There are no chats yet. Connect an agent first.')

  const cause = query === undefined ? 'No chat is named' : `${matches.length || 'No'} chats match "${query}"`
  const choices = (matches.length > 0 ? matches : chats)
    .slice(0, MAX_LISTED_CHATS)
    .map(({ id, title }) => `  ${id}  ${sanitizeLine(title)}`)
  throw new BackchannelError(
    'invalid',
    'unknown_chat',
    [`${cause}. Give ${argumentName} an id or a title:`, ...choices].join('\n'),
  )
}
