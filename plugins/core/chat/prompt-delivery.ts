// Implements the `Delivery` contract. Each write runs inside a transaction.
import { TurnCompleting, type Backlog, type PromptMessages, type Queue } from '../../contracts/index.ts'
import { completeRequest } from './activity.ts'
import { markAgentExited } from './observed-activity.ts'
import type { ChatDependencies, ReleaseDependencies, TranscriptDependencies } from './dependencies.ts'
import { expireMessages } from './delivery.ts'
import { toAgentAttachments } from './attachments.ts'
import { isStopped } from './holds.ts'
import { getReplyPreview } from './questions.ts'
import { getNextQueuedId, getQueuedMessage, releaseMessage } from './queue.ts'
import { canReleaseInWake } from './rules/activity.ts'

export function getBacklog({ ctx, store }: Pick<ChatDependencies, 'ctx' | 'store'>, chatId: string): Backlog {
  const { activity, questionSeq, lastOwnerSeq, queuedCount } = store.chats.getOverview(chatId)
  const pendingMessages = store.inbox.listAll(chatId)
  const conditions = {
    activity,
    hasOpenQuestion: questionSeq !== null,
    hasUnacknowledged: pendingMessages.length > 0,
    isHeld: store.chats.listHolds(chatId).length > 0,
  }
  const hasQueued =
    queuedCount > 0 && canReleaseInWake(conditions) && getNextQueuedId({ ctx, store }, chatId) !== undefined
  return {
    unsent: pendingMessages.filter(({ wokenBy }) => !wokenBy).map(({ seq }) => seq),
    sent: pendingMessages.filter(({ wokenBy }) => wokenBy).map(({ seq }) => seq),
    hasQueued,
    hasQueuedEntry: hasQueued && !!store.queue.getFirst(chatId)?.kind,
    lastOwnerSeq,
    inactivityTimeoutMs: ctx.config.automation.idleAfterSeconds * 1000,
  }
}

export function releaseEntryIf(
  dependencies: ReleaseDependencies,
  ...[chatId, isMatch]: Parameters<Queue['releaseEntryIf']>
): void {
  if (!getBacklog(dependencies, chatId).hasQueued) return
  const { id, kind, data } = getQueuedMessage(dependencies, chatId, getNextQueuedId(dependencies, chatId)!)
  if (kind && isMatch({ kind, data })) releaseMessage(dependencies, chatId, id)
}

export function loadPromptMessages(
  dependencies: ReleaseDependencies,
  chatId: string,
  maxCharacters: number,
): PromptMessages {
  const { store, feed } = dependencies
  if (getBacklog(dependencies, chatId).hasQueued)
    releaseMessage(dependencies, chatId, getNextQueuedId(dependencies, chatId)!)
  const { unsent } = getBacklog(dependencies, chatId)
  const messages: PromptMessages['messages'] = []
  let remainingCharacters = maxCharacters

  for (const message of store.inbox.listOldest(chatId)) {
    const { seq, length, state, wokenBy } = message
    // Do not skip a message that the agent has not fully fetched: its next `seen` would acknowledge that message too.
    if (wokenBy && message.partEnd < length) break
    if (wokenBy) continue
    remainingCharacters -= length
    if (remainingCharacters < 0) break
    const attachments = toAgentAttachments(store.messages.getAttachments(chatId, seq))
    const isRepeated = state !== 'saved' || undefined
    messages.push({
      seq,
      text: store.messages.getOwnerText(chatId, seq)!,
      attachments,
      repeated: isRepeated,
      replyTo: getReplyPreview(dependencies, chatId, seq),
    })
    if (isRepeated) continue
    store.inbox.save(chatId, { ...message, state: 'sending', partEnd: length })
    feed.addReceipt(chatId, seq, 'delivered')
  }
  for (const seq of unsent) store.inbox.markWoken(chatId, seq, 'latest')
  return { messages, omittedSeqs: unsent.slice(messages.length) }
}

export function recordPromptOutcome(
  { store, feed }: Pick<ChatDependencies, 'store' | 'feed'>,
  chatId: string,
  seqs: number[],
  mayHaveBeenSent: boolean,
): void {
  for (const { seq, wokenBy } of store.inbox.listAll(chatId)) {
    if (!mayHaveBeenSent && seqs.includes(seq)) store.inbox.markWoken(chatId, seq, null)
    if (mayHaveBeenSent && wokenBy && !seqs.includes(seq)) store.inbox.markWoken(chatId, seq, 'earlier')
  }
  for (const message of store.inbox.listOldest(chatId).filter(({ state }) => state === 'sending')) {
    store.inbox.save(
      chatId,
      mayHaveBeenSent ? { ...message, state: 'unsure' } : { ...message, state: 'saved', partEnd: 0 },
    )
    if (!mayHaveBeenSent) feed.addReceipt(chatId, message.seq, 'saved')
  }
}

export function requeueMessages(
  { store, feed }: Pick<ChatDependencies, 'store' | 'feed'>,
  chatId: string,
  seqs: number[],
): void {
  for (const seq of seqs) if (store.inbox.requeue(chatId, seq)) feed.addReceipt(chatId, seq, 'saved')
}

export function acknowledgeMessages(
  { store, feed }: Pick<ChatDependencies, 'store' | 'feed'>,
  chatId: string,
  seqs: number[],
): void {
  for (const seq of seqs) {
    store.inbox.remove(chatId, seq)
    feed.addReceipt(chatId, seq, 'acknowledged')
  }
}

/**
 * Acknowledges or expires at least one of the messages that the agent was woken for, so that none blocks the chat
 * indefinitely.
 */
function finalizePromptMessages(dependencies: TranscriptDependencies, chatId: string): void {
  const { store } = dependencies
  const unacknowledgedSeqs: number[] = []
  let isFirst = true
  for (const { seq, state, wokenBy, partEnd, length } of store.inbox.listOldest(chatId)) {
    // A message that a wait delivered may have arrived while the agent was exiting.
    if (!wokenBy && (state !== 'delivered' || partEnd < length)) break
    if (partEnd === length && (state === 'delivered' || wokenBy === 'latest'))
      acknowledgeMessages(dependencies, chatId, [seq])
    else if (state === 'saved' && !isFirst) store.inbox.markWoken(chatId, seq, null)
    else unacknowledgedSeqs.push(seq)
    isFirst &&= wokenBy === 'earlier' && state !== 'saved'
  }
  expireMessages(
    dependencies,
    chatId,
    unacknowledgedSeqs,
    'and has ended. If it has not dealt with that, send it again, in parts if it is long.',
  )
}

export function endTurn(dependencies: TranscriptDependencies, chatId: string): void {
  const { ctx, store } = dependencies
  markAgentExited(dependencies, chatId)
  finalizePromptMessages(dependencies, chatId)
  const isOpen =
    store.chats.get(chatId).activity !== 'working' || store.inbox.hasAny(chatId) || isStopped(dependencies, chatId)
  if (!isOpen && !ctx.call(TurnCompleting, { chatId, hasEnded: true })) completeRequest(dependencies, chatId)
}
