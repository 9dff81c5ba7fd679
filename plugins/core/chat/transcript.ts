import { randomUUID } from 'node:crypto'
import { MessageAdded, type Message } from '../../contracts/index.ts'
import { recordOwnerWork } from './activity.ts'
import type { ChatDependencies, TranscriptDependencies } from './dependencies.ts'
import { decodeQuestions, encodeQuestions, isOptionAnswer, resolveReply } from './questions.ts'
import { replaceQuestion } from './rules/questions.ts'
import { getSummaryText, buildPlainTextPreview } from './rules/text.ts'
import type { ChatRow } from './store/chats.ts'

const TITLE_CHARACTERS = 60
const PREVIEW_CHARACTERS = 120

type Entry = Pick<Message, 'role' | 'text' | 'options' | 'label' | 'kind' | 'data' | 'attachments' | 'replyToSeq'> & {
  id?: string
}

/** Whether the owner has sent a message other than an option that the agent offered. */
export const hasOwnerRequest = (chat: ChatRow): boolean => chat.lastOwnerSeq > 0 && !chat.hasOnlyOptionAnswers

/** Appends `entry` to the transcript, updates the chat row and calls `MessageAdded`. */
export function appendEntry(dependencies: TranscriptDependencies, chatId: string, entry: Entry): Message {
  const { ctx, clock, store, feed, waits } = dependencies
  const chat = store.chats.get(chatId)
  const seq = chat.lastSeq + 1
  const isOwnerMessage = entry.role === 'user'
  const reply = isOwnerMessage ? resolveReply(dependencies, chat, entry) : undefined
  const precedesRequests = isOwnerMessage && !hasOwnerRequest(chat)
  const hasOnlyOptionAnswers = precedesRequests && isOptionAnswer(dependencies, chatId, entry)
  const message: Message = {
    ...entry,
    replyToSeq: reply?.replyToSeq,
    id: entry.id ?? randomUUID(),
    seq,
    at: clock.now(),
    calls: chat.calls || undefined,
  }
  const summaryText = getSummaryText(entry.text, entry.attachments)
  const preview = buildPlainTextPreview(summaryText, PREVIEW_CHARACTERS)
  // Every entry but a plain agent message unarchives the chat.
  const shouldUnarchive = entry.role !== 'agent' || entry.options || entry.label
  const listState = chat.listState === 'archived' && shouldUnarchive ? null : chat.listState
  const commonColumns = { lastSeq: seq, preview, updatedAt: message.at, calls: 0, listState }
  store.messages.add(chatId, message)

  if (reply) {
    message.receipt = 'saved'
    store.inbox.add(chatId, seq, entry.text.length)
    store.chats.update(chatId, {
      ...commonColumns,
      lastOwnerSeq: seq,
      hasOnlyOptionAnswers: hasOnlyOptionAnswers ? 1 : 0,
      ...encodeQuestions(reply.questions),
      isRequestOpen: null,
      emptyWaitsSince: null,
    })
    const isStillAsking = chat.activity === 'asking' && reply.questions.questionSeq !== null
    recordOwnerWork(dependencies, chat, isStillAsking ? 'asking' : 'working')
    waits.notify(chatId)
  } else {
    const questionColumns = entry.options && encodeQuestions(replaceQuestion(decodeQuestions(chat), seq))
    store.chats.update(chatId, { ...commonColumns, lastIncomingSeq: seq, ...questionColumns })
  }
  // The title is derived from the owner's first message or goal and, until then, from the agent's first message.
  const isFirstRequest = precedesRequests && !hasOnlyOptionAnswers && !chat.hasSuggestedTitle
  if (isFirstRequest || (entry.role === 'agent' && chat.derivedTitle === null))
    deriveTitle(dependencies, chatId, summaryText)

  feed.addMessage(chatId, message)
  ctx.call(MessageAdded, { chatId, message })
  return message
}

export function deriveTitle(
  { store, feed }: Pick<ChatDependencies, 'store' | 'feed'>,
  chatId: string,
  text: string,
): void {
  store.chats.update(chatId, { derivedTitle: buildPlainTextPreview(text, TITLE_CHARACTERS) })
  feed.markChatChanged(chatId)
}
