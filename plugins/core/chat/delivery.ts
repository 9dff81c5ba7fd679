// Delivers owner messages to the agent and updates their receipts. Each function runs inside a transaction.
import { BackchannelError } from '../../../kernel/index.ts'
import type { ChatDependencies, TranscriptDependencies } from './dependencies.ts'
import { toAgentAttachments, type AgentAttachment } from './attachments.ts'
import { isStopped } from './holds.ts'
import { getReplyPreview } from './questions.ts'
import { getPartEnd, planDelivery, type DeliveryOptions } from './rules/delivery.ts'
import { alignToCodePoint, getSummaryText, buildPreview } from './rules/text.ts'
import { appendEntry } from './transcript.ts'

export const PREVIEW_CHARACTERS = 80

/** A message in a tool result. `offset` and `length` are present only if `text` is a part of a long message. */
export interface AgentMessage {
  seq: number
  text: string
  attachments?: AgentAttachment[]
  repeated?: true
  /** The start of the agent's message that this one answers, or `null` if it answers none. */
  replyTo?: string | null
  /** An earlier conversation of this chat has acknowledged it. */
  earlier?: true
  offset?: number
  length?: number
  nextOffset?: number
}

export interface DeliveryResult {
  messages: AgentMessage[]
  more: boolean
  /** The messages that this call acknowledged implicitly, without `seen`. */
  acknowledged?: { seq: number; preview: string }[]
  /** The unacknowledged messages that are no longer redelivered. */
  unconfirmed?: { seq: number; preview: string }[]
}

function buildMessagePart(
  { store }: Pick<ChatDependencies, 'store'>,
  chatId: string,
  seq: number,
  text: string,
  start: number,
  end: number,
): AgentMessage {
  const attachments = start === 0 ? toAgentAttachments(store.messages.getAttachments(chatId, seq)) : undefined
  const replyTo = getReplyPreview({ store }, chatId, seq)
  if (end - start === text.length) return { seq, text, attachments, replyTo }
  const nextOffset = end < text.length ? end : undefined
  return { seq, text: text.slice(start, end), attachments, replyTo, offset: start, length: text.length, nextOffset }
}

function buildMessagePreviews(
  { store }: Pick<ChatDependencies, 'store'>,
  chatId: string,
  seqs: number[],
): DeliveryResult['acknowledged'] {
  const loadSummaryText = (seq: number): string =>
    getSummaryText(store.messages.getOwnerText(chatId, seq)!, store.messages.getAttachments(chatId, seq))
  return seqs.length > 0
    ? seqs.map((seq) => ({ seq, preview: buildPreview(loadSummaryText(seq), PREVIEW_CHARACTERS) }))
    : undefined
}

export function deliverMessages(
  dependencies: TranscriptDependencies,
  chatId: string,
  options: DeliveryOptions,
): DeliveryResult {
  const { store, feed } = dependencies
  const getText = (seq: number): string => store.messages.getOwnerText(chatId, seq)!

  const plan = planDelivery(
    store.inbox.listOldest(chatId),
    { ...options, isStopped: isStopped(dependencies, chatId) },
    getText,
  )
  const acknowledgedEntries = [...store.inbox.removeExpired(chatId, options.seen ?? Infinity), ...plan.acknowledged]
  for (const seq of plan.acknowledged) store.inbox.remove(chatId, seq)
  for (const seq of acknowledgedEntries) feed.addReceipt(chatId, seq, 'acknowledged')

  expireMessages(dependencies, chatId, plan.expired, 'after three deliveries. If it does not react, send it again.')

  const messages = plan.included.map(({ message, repeated }): AgentMessage => {
    store.inbox.save(chatId, message)
    feed.addReceipt(chatId, message.seq, 'delivered')
    const part = buildMessagePart(
      dependencies,
      chatId,
      message.seq,
      getText(message.seq),
      message.partStart,
      message.partEnd,
    )
    return repeated ? { ...part, repeated } : part
  })
  return {
    messages,
    more: plan.more,
    acknowledged:
      options.seen === undefined ? buildMessagePreviews(dependencies, chatId, acknowledgedEntries) : undefined,
    unconfirmed: buildMessagePreviews(dependencies, chatId, store.inbox.listLatestExpired(chatId)),
  }
}

/**
 * Stops redelivering `seqs`, so that they no longer block the queue, and appends a warning that ends with
 * `warningSuffix`.
 */
export function expireMessages(
  dependencies: TranscriptDependencies,
  chatId: string,
  seqs: number[],
  warningSuffix: string,
): void {
  const [first, ...others] = buildMessagePreviews(dependencies, chatId, seqs) ?? []
  if (!first) return
  for (const seq of seqs) dependencies.store.inbox.expire(chatId, seq)
  const subject = `“${first.preview}”${others.length > 0 ? ` and ${others.length} more` : ''}`
  appendEntry(dependencies, chatId, {
    role: 'warning',
    text: `The agent has not confirmed ${subject} ${warningSuffix}`,
  })
}

/** Returns the part of message `seq` that starts at `offset`. Acknowledges nothing. */
export function readMessagePart(
  dependencies: Pick<ChatDependencies, 'store' | 'feed'>,
  chatId: string,
  seq: number,
  offset: number,
): DeliveryResult {
  const { store, feed } = dependencies
  const text = store.messages.getOwnerText(chatId, seq)
  if (text === undefined) {
    const message = `The owner has no message with seq ${seq} here. Call chat_read without seq for unread ones.`
    throw new BackchannelError('not_found', 'unknown_message', message)
  }
  if (offset > text.length) {
    throw new BackchannelError('invalid', 'invalid_input', `offset: message ${seq} ends at ${text.length}`)
  }
  const partStart = alignToCodePoint(text, offset)
  const partEnd = getPartEnd(text, partStart)

  // Reading out of order does not count as delivery: the agent's next `seen` would acknowledge the text that it
  // skipped.
  const pendingMessages = store.inbox.listOldest(chatId)
  const nextMessage = pendingMessages.find((message) => message.state === 'saved' || message.partEnd < message.length)
  if (
    nextMessage?.seq === seq &&
    partStart <= nextMessage.partEnd &&
    (partEnd > nextMessage.partEnd || nextMessage.state === 'saved')
  ) {
    store.inbox.save(chatId, { ...nextMessage, state: 'delivered', partStart, partEnd })
    feed.addReceipt(chatId, seq, 'delivered')
  }
  return {
    messages: [buildMessagePart(dependencies, chatId, seq, text, partStart, partEnd)],
    more: partEnd < text.length || store.inbox.hasUnread(chatId),
  }
}
