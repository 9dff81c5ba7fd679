// The rules for an item, as pure functions.
import type { TimelineGroup, TimelineHeader, TimelineRecord, TimelineUpdate } from '../../contracts/index.ts'
import { appendBounded } from '../../lib/bounded-output.ts'
import { stripMarkdown } from '../../lib/markdown-preview.ts'
import { truncateText } from '../../lib/plain-text.ts'
import { stripTerminalCodes } from './terminal-text.ts'

const MAX_TITLE_LENGTH = 4000
const MAX_LABEL_LENGTH = 100

const formatLabel = (text: string): string => truncateText(text.trim().replace(/\s+/g, ' '), MAX_LABEL_LENGTH)

/** A field that is undefined in `update` keeps its value. */
export function applyUpdate(item: TimelineRecord, update: TimelineUpdate, now: number): TimelineRecord {
  const { kind = item.kind, status = item.status, exitCode = item.exitCode, parentId = item.parentId } = update
  const endedAt = status === 'running' ? undefined : (item.endedAt ?? now)
  const updatedItem = { ...item, kind, status, parentId, endedAt }
  if (Number.isSafeInteger(exitCode)) updatedItem.exitCode = exitCode
  if (update.title !== undefined) updatedItem.title = truncateText(stripTerminalCodes(update.title), MAX_TITLE_LENGTH)
  // A diff is file content, so its control characters are kept.
  if (update.diff !== undefined) updatedItem.diff = appendBounded({}, update.diff).output
  if (update.output !== undefined)
    Object.assign(updatedItem, { omittedLength: undefined }, appendBounded({}, stripTerminalCodes(update.output)))
  // A list has no outputs, so a finished text is identified by its start.
  if (kind === 'text' && status !== 'running')
    updatedItem.title ||= formatLabel(stripMarkdown(updatedItem.output?.slice(0, MAX_TITLE_LENGTH) ?? ''))
  return updatedItem
}

export function toHeader(item: TimelineRecord): TimelineHeader {
  const { output: _output, diff: _diff, omittedLength: _omittedLength, ...header } = item
  return header
}

/** Adds `item` to the counts of `group`, or subtracts it. The triggers in store.ts count in the same way. */
export function countItem(group: TimelineGroup, item: Pick<TimelineHeader, 'kind' | 'status'>, sign: 1 | -1): void {
  group[item.kind === 'text' ? 'textCount' : 'stepCount'] += sign
  if (item.status === 'failed') group.failedCount += sign
  if (item.status === 'denied') group.deniedCount += sign
  if (item.status === 'interrupted') group.interruptedCount += sign
}

/** The one-line label of a running item, for the chat's header and sidebar row. */
export function describeActivity({ kind, title }: TimelineHeader): string {
  const labels = {
    command: `Running ${title || 'a command'}`,
    file_change: `Editing ${title || 'files'}`,
    tool: title || 'Using a tool',
    text: 'Writing',
    plan: 'Planning',
  }
  return formatLabel(labels[kind])
}
