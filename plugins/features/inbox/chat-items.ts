// The items that follow from a chat's own summary and transcript.
import type { Chat, ChatSummary, InboxItem, Message } from '../../contracts/index.ts'
import { getStatusLabel } from '../../lib/chat-status.ts'

type Transcripts = Pick<Chat, 'findMessage' | 'lastReply'>

export const isRunningItem = ({ state }: InboxItem): boolean => state === 'running' || state === 'waiting'

const buildQuestionItem = (seq: number, message: Message | undefined): InboxItem => ({
  key: `question-${seq}`,
  state: 'asking',
  label: 'Question',
  text: message?.text,
  reply: { replyToSeq: seq, options: message?.options ?? [] },
})

export function listQuestionItems(chat: Transcripts, { id, stopped, openQuestionSeqs }: ChatSummary): InboxItem[] {
  return stopped ? [] : openQuestionSeqs.map((seq) => buildQuestionItem(seq, chat.findMessage(id, seq)))
}

/** Describes a chat that needs the owner for a reason that no contributor has listed. */
function buildBlockedItem(chat: Transcripts, { id, holds, replyToSeq, lastSeq, preview }: ChatSummary): InboxItem {
  const hold = holds.find(({ needsOwner }) => needsOwner)
  if (hold) {
    const reply = { replyToSeq: replyToSeq ?? null, options: [] }
    return {
      key: `hold-${hold.name}`,
      state: 'failed',
      label: `Held by ${hold.label}`,
      text: hold.reason ?? preview,
      reply,
    }
  }
  if (replyToSeq !== undefined) return buildQuestionItem(replyToSeq, chat.lastReply(id))
  return { key: 'blocked', state: 'asking', label: chat.findMessage(id, lastSeq)?.label ?? 'Needs you', text: preview }
}

/** Returns an item for the chat's status, unless one of `items` explains that status. */
export function findStatusItem(chat: Transcripts, summary: ChatSummary, items: InboxItem[]): InboxItem | undefined {
  const { status, activity, presence, archived, hasBackgroundWork, preview: text } = summary
  if (summary.needsOwner) return items.every(isRunningItem) ? buildBlockedItem(chat, summary) : undefined
  if (summary.stopped || items.some(isRunningItem)) return undefined
  const item = { key: 'status', label: getStatusLabel(summary), text }
  if (status === 'working' || status === 'waking' || hasBackgroundWork) return { ...item, state: 'running' }
  if (status === 'retrying' || status === 'deferred') return { ...item, state: 'waiting' }
  if (activity !== 'working') return undefined
  // An agent that has called recently is expected to call again.
  if (presence === 'online') return { ...item, state: 'waiting' }
  if (archived) return undefined
  const buttons = [{ label: 'Stop', action: 'chat.stop' }]
  return { ...item, key: 'stuck', state: 'stuck', label: `Stuck: ${item.label.toLowerCase()}`, buttons }
}
