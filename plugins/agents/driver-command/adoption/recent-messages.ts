// Selects the part of a session's history that its chat shows.
import type { StoredMessage } from '../../../contracts/index.ts'
import { truncateText } from '../../../lib/plain-text.ts'

export const MAX_MESSAGE_COUNT = 40
export const MAX_MESSAGE_LENGTH = 16_000

/** Keeps the prompts and the last text of each turn. Their times do not decrease, and end by `endTime`. */
export function selectRecentMessages(
  messages: StoredMessage[],
  endTime: number,
): Required<Omit<StoredMessage, 'isFinal'>>[] {
  let laterTime = endTime
  return messages
    .map((message) => ({ ...message, text: message.text.replaceAll('\0', '').trim() }))
    .filter(({ text }) => text)
    .filter(({ role, isFinal }, index, all) => role === 'user' || isFinal || all[index + 1]?.role !== 'agent')
    .slice(-MAX_MESSAGE_COUNT)
    .reverse()
    .map(({ role, text, at }) => {
      if (at && at > 0) laterTime = Math.min(laterTime, Math.floor(at))
      return { role, text: truncateText(text, MAX_MESSAGE_LENGTH).toWellFormed(), at: laterTime }
    })
    .reverse()
}
