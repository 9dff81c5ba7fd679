// Moves a chat to another conversation. Runs inside a transaction.
import { BackchannelError } from '../../../kernel/index.ts'
import { IdentityResolvers, type ToolCall, type ToolResult } from '../../contracts/index.ts'
import { setActivity } from './activity.ts'
import type { ChatDependencies, ReleaseDependencies, TranscriptDependencies } from './dependencies.ts'
import { resolveConversation } from './conversations.ts'
import { deliverMessages, PREVIEW_CHARACTERS, type AgentMessage, type DeliveryResult } from './delivery.ts'
import { toAgentAttachments } from './attachments.ts'
import { deleteChat } from './deletion.ts'
import { MAX_RESULT_CHARACTERS } from './rules/delivery.ts'
import { isStopHold } from './rules/holds.ts'
import { detectAgentName, findCallIdentity, generateSecret } from './rules/identity.ts'
import { buildPreview } from './rules/text.ts'
import type { ChatOverview } from './store/chats.ts'
import { getProjectFields } from './summary.ts'
import { buildHandoffInstruction, NOTICES, ERROR_MESSAGES, RULES } from './prompts.ts'

const MAX_EARLIER_MESSAGES = 100
const LAST_REPLY_CHARACTERS = 1500

export function isCurrentConversation(
  dependencies: Pick<ChatDependencies, 'ctx' | 'store'>,
  call: ToolCall,
  chatId: string,
): boolean {
  const conversation = resolveConversation(dependencies, call)
  return conversation?.chatId === chatId && !conversation.isRetired
}

/** Idempotent: if the calling conversation already has the chat, this only returns the handoff context again. */
export function takeOverChat(
  dependencies: Pick<ChatDependencies, 'ctx' | 'db' | 'clock' | 'projects' | 'store' | 'feed' | 'presence' | 'waits'>,
  call: ToolCall,
  chatId: string,
): ToolResult {
  const resolvers = dependencies.ctx.all(IdentityResolvers)
  const identity = findCallIdentity(resolvers, call)
  const newHandle = identity ? undefined : generateSecret('handle')
  if (!isCurrentConversation(dependencies, call, chatId)) {
    leaveCallerChat(dependencies, call)
    attachConversation(dependencies, chatId, newHandle?.key ?? identity!.key, detectAgentName(resolvers, call))
  }
  const context = buildHandoffContext(dependencies, chatId)
  return {
    handle: newHandle?.secret,
    status: context.messages.length > 0 ? 'messages' : 'ok',
    chatId,
    ...context,
    project: getProjectFields(dependencies, chatId).project,
    rules: RULES,
    next: [newHandle && NOTICES.newHandle, buildHandoffInstruction(context)].filter(Boolean).join(' '),
  }
}

function findCallerChat(
  dependencies: Pick<ChatDependencies, 'ctx' | 'store'>,
  call: ToolCall,
): ChatOverview | undefined {
  const conversation = resolveConversation(dependencies, call)
  return conversation && !conversation.isRetired ? dependencies.store.chats.getOverview(conversation.chatId) : undefined
}

export function canLeaveChat(dependencies: Pick<ChatDependencies, 'ctx' | 'store'>, call: ToolCall): boolean {
  const chat = findCallerChat(dependencies, call)
  return (
    !chat ||
    (chat.lastOwnerSeq === 0 && chat.queuedCount === 0 && dependencies.store.chats.listHolds(chat.id).every(isStopHold))
  )
}

function leaveCallerChat(dependencies: Pick<ChatDependencies, 'ctx' | 'db' | 'store' | 'waits'>, call: ToolCall): void {
  if (!canLeaveChat(dependencies, call))
    throw new BackchannelError('conflict', 'has_own_chat', ERROR_MESSAGES.hasOwnChat)
  const chat = findCallerChat(dependencies, call)
  if (!chat) return
  dependencies.waits.cancel(chat.id)
  // A model that called chat_open before the handoff has created an empty chat, which is no longer needed.
  const isEmptyChat = chat.lastSeq === 0 && chat.generation === 0 && chat.ownerTitle === null && !chat.listState
  if (isEmptyChat) deleteChat(dependencies, chat.id)
}

function attachConversation(
  dependencies: ReleaseDependencies,
  chatId: string,
  key: string,
  agent: string | undefined,
): void {
  const { clock, store, presence } = dependencies
  retireConversation(dependencies, chatId, agent)
  store.chats.update(chatId, { lastCallAt: clock.now(), isAgentInTurn: 1 })
  store.conversations.attach(key, chatId)
  dependencies.db.afterCommit(() => presence.beginCall(chatId)())
}

export function resetConversation(
  dependencies: Pick<ChatDependencies, 'ctx' | 'store' | 'feed' | 'waits'>,
  chatId: string,
  agent: string,
): void {
  if (dependencies.store.conversations.hasCurrent(chatId)) retireConversation(dependencies, chatId, agent)
  else dependencies.store.chats.update(chatId, { agent })
  dependencies.feed.markChatChanged(chatId)
}

/** Retires the chat's current conversation by incrementing `generation`. */
function retireConversation(
  dependencies: Pick<ChatDependencies, 'ctx' | 'store' | 'feed' | 'waits'>,
  chatId: string,
  nextAgent: string | undefined,
): void {
  const { store, feed, waits } = dependencies
  const chat = store.chats.get(chatId)
  waits.cancel(chatId)
  store.chats.update(chatId, {
    generation: chat.generation + 1,
    agent: nextAgent ?? null,
    emptyWaitsSince: null,
    isAgentInTurn: 0,
  })
  setActivity(dependencies, chat, 'working')
  feed.markChatChanged(chatId)

  // Redeliver to the next conversation every message that the retired one did not acknowledge.
  const expiredSeqs = store.inbox.removeExpired(chatId, Infinity)
  for (const seq of expiredSeqs) store.inbox.add(chatId, seq, store.messages.getOwnerText(chatId, seq)!.length)
  for (const seq of [...expiredSeqs, ...store.inbox.resetDeliveries(chatId)]) feed.addReceipt(chatId, seq, 'saved')
}

/** Returns the owner messages since the last completion: the unacknowledged ones, preceded by as many others as fit. */
function buildHandoffContext(
  dependencies: TranscriptDependencies,
  chatId: string,
): DeliveryResult & { lastReply?: string; openQuestion?: object } {
  const { store } = dependencies
  const { completedSeq, questionSeq } = store.chats.get(chatId)
  const delivery = deliverMessages(dependencies, chatId, { callKind: 'read', seen: 0 })
  let remainingCharacters = MAX_RESULT_CHARACTERS - delivery.messages.reduce((sum, { text }) => sum + text.length, 0)

  const earlierMessages: AgentMessage[] = []
  const previews: DeliveryResult['acknowledged'] = []
  const seqRange: [number, number] = [completedSeq, delivery.messages[0]?.seq ?? Infinity]
  const newestFirst = store.messages.listLatest(chatId, 'user', seqRange, MAX_EARLIER_MESSAGES)
  for (const { seq, text, attachments } of newestFirst.toReversed()) {
    if (text.length > remainingCharacters) previews.push({ seq, preview: buildPreview(text, PREVIEW_CHARACTERS) })
    else {
      earlierMessages.push({ seq, text, attachments: toAgentAttachments(attachments), earlier: true })
      remainingCharacters -= text.length
    }
  }
  const [reply] = store.messages.listLatest(chatId, 'agent', [0, Infinity], 1)
  const [question] = questionSeq ? store.messages.listAfter(chatId, questionSeq - 1, 1) : []
  return {
    openQuestion: question && { text: buildPreview(question.text, LAST_REPLY_CHARACTERS), options: question.options },
    messages: [...earlierMessages, ...delivery.messages],
    more: delivery.more,
    acknowledged: previews.length > 0 ? previews : undefined,
    lastReply: reply && buildPreview(reply.text, LAST_REPLY_CHARACTERS),
  }
}
