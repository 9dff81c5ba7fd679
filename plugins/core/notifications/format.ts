// Formats a batch of alerts as one message, within the size that every service accepts.
import type { Alert, DetailedAlert, NotificationMessage } from '../../contracts/index.ts'
import { sanitizeLine, truncateText } from '../../lib/plain-text.ts'

/** For title and body together, in UTF-16 code units. Pushover rejects more than 1,024 characters, Discord 2,000. */
const MAX_MESSAGE_LENGTH = 1000
export const MAX_TEXT_LENGTH = 400
const MIN_TEXT_LENGTH = 80
const MAX_HEADLINE_LENGTH = 60
const MAX_CHAT_TITLE_LENGTH = 80
const MAX_SECTION_COUNT = 5

/** A channel may pass the title as a process argument, which every local user can read. So it is one of these. */
const TITLES = [
  'Backchannel',
  'Message',
  'Done',
  'Needs your answer',
  'Needs your permission',
  'Goal completed',
  'Goal blocked',
  'Goal paused',
  'Problem',
  'Agent offline',
]

/** Keeps the latest alert of each chat and event. Plain messages go last, and are omitted if another alert repeats them. */
function deduplicateAlerts(batch: DetailedAlert[]): DetailedAlert[] {
  const latestAlerts = [...new Map(batch.map((alert) => [`${alert.chatId} ${alert.event}`, alert])).values()]
  const isRepeated = (alert: Alert): boolean =>
    alert.event === 'messages' &&
    latestAlerts.some((other) => other !== alert && other.chatId === alert.chatId && other.text === alert.text)
  return latestAlerts
    .filter((alert) => !isRepeated(alert))
    .sort((a, b) => Number(a.event === 'messages') - Number(b.event === 'messages'))
}

function formatSection(alert: DetailedAlert, title: string, maxTextLength: number): string {
  const headline = alert.headline === title ? '' : truncateText(alert.headline, MAX_HEADLINE_LENGTH)
  const chatTitle = truncateText(alert.chatTitle ?? '', MAX_CHAT_TITLE_LENGTH)
  const heading = sanitizeLine([headline, chatTitle].filter(Boolean).join(': '))
  return [heading, truncateText(alert.text, maxTextLength), alert.url].filter(Boolean).join('\n')
}

/** `batch` must not be empty. Texts are shortened first, then sections are omitted, so that links stay whole. */
export function formatMessage(batch: DetailedAlert[]): NotificationMessage {
  const alerts = deduplicateAlerts(batch)
  const baseTitle = TITLES.find((candidate) => candidate === alerts[0]!.headline) ?? 'Backchannel'
  const title = alerts.length > 1 ? `${baseTitle} (+${alerts.length - 1})` : baseTitle
  const maxBodyLength = MAX_MESSAGE_LENGTH - title.length

  function formatBody(sectionCount: number, maxTextLength: number): string {
    const sections = alerts.slice(0, sectionCount).map((alert) => formatSection(alert, title, maxTextLength))
    if (alerts.length > sectionCount) sections.push(`And ${alerts.length - sectionCount} more.`)
    return sections.join('\n\n')
  }

  let sectionCount = Math.min(alerts.length, MAX_SECTION_COUNT)
  while (sectionCount > 1 && formatBody(sectionCount, MIN_TEXT_LENGTH).length > maxBodyLength) sectionCount--
  let textLength = MAX_TEXT_LENGTH
  while (textLength > MIN_TEXT_LENGTH && formatBody(sectionCount, textLength).length > maxBodyLength) textLength -= 20
  return { title, body: truncateText(formatBody(sectionCount, textLength), maxBodyLength), alerts }
}
