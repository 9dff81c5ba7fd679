import type { ActionOutput, InboxCompletion, ListedInboxItem } from '../../contracts/index.ts'
import { formatDateTime } from '../../lib/format-time.ts'
import { describeChanges, describeCheck, REWRITTEN_OBJECTIVE_LABEL, SECTION_TITLES } from '../../lib/inbox-text.ts'
import { sanitizeLine, truncateText } from '../../lib/plain-text.ts'

const MAX_TEXT_LENGTH = 160

function listDetails(item: ListedInboxItem | InboxCompletion): (string | undefined)[] {
  if ('key' in item) return [item.until ? `until ${formatDateTime(item.until)}` : undefined]
  const { changes, costUsd, isObjectiveRewritten } = item
  return [
    isObjectiveRewritten ? REWRITTEN_OBJECTIVE_LABEL : undefined,
    describeCheck(item),
    changes && describeChanges(changes),
    costUsd ? `$${costUsd.toFixed(2)}` : undefined,
  ]
}

function formatItem(item: ListedInboxItem | InboxCompletion): string[] {
  const { chat, label, text } = item
  const heading = `  ${[chat.title, label, ...listDetails(item)].filter(Boolean).join(' · ')}`
  if (!text) return [heading]
  return [heading, `    ${truncateText(text, MAX_TEXT_LENGTH)}`]
}

/** Returns the lines of each section that has items. */
export function formatInbox(inbox: ActionOutput<'inbox.list'>): string[] {
  return Object.entries(SECTION_TITLES).flatMap(([name, title]) => {
    const { items, totalCount } = inbox[name as keyof typeof SECTION_TITLES]
    if (totalCount === 0) return []
    const remainder = totalCount > items.length ? [`  … and ${totalCount - items.length} more`] : []
    return ['', `${title} (${totalCount})`, ...items.flatMap(formatItem).map(sanitizeLine), ...remainder]
  })
}
