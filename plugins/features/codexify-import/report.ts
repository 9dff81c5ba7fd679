import type { ImportRecord } from '../../contracts/index.ts'
import { sanitizeLine } from '../../lib/plain-text.ts'

const COUNT_LABELS = {
  chats: 'chat',
  messages: 'message',
  queued: 'queued message',
  goals: 'goal',
  reports: 'progress report',
  files: 'file',
  conversations: 'attached conversation',
}
const COUNT_KEY_BY_KIND = {
  message: 'messages',
  queued: 'queued',
  goal: 'goals',
  report: 'reports',
  conversation: 'conversations',
  state: undefined,
  retraction: undefined,
} as const

export interface ImportReport {
  source: string
  isDryRun: boolean
  /** The records that were added or, in a dry run, all records in the source. */
  counts: Record<keyof typeof COUNT_LABELS, number>
  /** The config keys that were saved. */
  settings: string[]
  chats: { source: string; chatId?: string; title?: string; pairedUrl?: string }[]
  /** An entry without `isIntentional` is data that could not be imported. */
  skipped: { where: string; what: string; isIntentional: boolean }[]
}

export const createReport = (source: string, isDryRun: boolean): ImportReport => ({
  source,
  isDryRun,
  counts: { chats: 0, messages: 0, queued: 0, goals: 0, reports: 0, files: 0, conversations: 0 },
  settings: [],
  chats: [],
  skipped: [],
})

export function countRecord(
  { counts }: ImportReport,
  record: ImportRecord & { files?: unknown[]; attachmentIds?: unknown[]; isRetired?: boolean },
): void {
  const name = COUNT_KEY_BY_KIND[record.kind]
  if (name && !record.isRetired) counts[name]++
  counts.files += (record.files ?? record.attachmentIds ?? []).length
}

function formatSkipped(heading: string, skipped: ImportReport['skipped']): string[] {
  const lines = skipped.length > 0 ? ['', heading] : []
  for (const [index, { where, what }] of skipped.entries()) {
    if (where !== skipped[index - 1]?.where) lines.push(`  ${where}`)
    lines.push(`    ${what}`)
  }
  return lines
}

export function formatReport({ source, isDryRun, counts, settings, chats, skipped }: ImportReport): string {
  const formattedCounts: string[] = []
  for (const [name, noun] of Object.entries(COUNT_LABELS)) {
    const count = counts[name as keyof typeof COUNT_LABELS]
    if (count > 0) formattedCounts.push(`${count.toLocaleString('en')} ${noun}${count > 1 ? 's' : ''}`)
  }
  let lines = isDryRun
    ? [`Dry run: nothing was changed. ${source} holds ${formattedCounts.join(', ') || 'no chats'}.`]
    : [
        formattedCounts.length > 0
          ? `Imported ${formattedCounts.join(', ')} from ${source}.`
          : `${source} has no chats or messages that are not here already.`,
      ]
  if (settings.length > 0) lines.push(`Settings ${isDryRun ? 'to save' : 'saved'}: ${settings.join(', ')}`)

  const { intentional = [], failed = [] } = Object.groupBy(skipped, ({ isIntentional }) =>
    isIntentional ? 'intentional' : 'failed',
  )
  lines = lines.concat(formatSkipped('Left out on purpose:', intentional), formatSkipped('Skipped:', failed))
  const pairedChats = chats.filter(({ pairedUrl }) => pairedUrl)
  if (pairedChats.length > 0)
    lines.push('', 'Codexify woke these conversations. Backchannel does so once you pair each in its chat:')
  for (const { title, source, pairedUrl } of pairedChats) lines.push(`  ${pairedUrl}  ${title ?? source}`)
  if (counts.goals > 0) lines.push('', 'Unfinished goals are imported as paused. Run starts one again.')
  if (settings.length > 0 && !isDryRun)
    lines.push('', 'If Backchannel is running, restart it to apply all of the settings.')
  // Titles and names come from agents, which must not be able to send escape codes to the owner's terminal.
  return lines.map(sanitizeLine).join('\n')
}
