// Stores a chat's open questions, and applies an owner message to them. Each write runs inside a transaction.
import { BackchannelError } from '../../../kernel/index.ts'
import type { Message } from '../../contracts/index.ts'
import type { ChatDependencies } from './dependencies.ts'
import { isWaiting } from './rules/activity.ts'
import { applyAnswer, listOpenSeqs, NO_QUESTIONS, type Questions } from './rules/questions.ts'
import { getSummaryText, buildPreview } from './rules/text.ts'
import type { ChatRow } from './store/chats.ts'
import { fromJson } from './store/json.ts'

const REPLY_PREVIEW_CHARACTERS = 200

type QuestionColumns = Pick<ChatRow, 'questionSeq' | 'earlierQuestionSeqs'>
type ReplyToSeq = Message['replyToSeq']

export function decodeQuestions({ questionSeq, earlierQuestionSeqs }: QuestionColumns): Questions {
  return { questionSeq, earlierSeqs: fromJson<number[]>(earlierQuestionSeqs) ?? [] }
}

export function encodeQuestions({ questionSeq, earlierSeqs }: Questions): QuestionColumns {
  return { questionSeq, earlierQuestionSeqs: earlierSeqs.length > 0 ? JSON.stringify(earlierSeqs) : null }
}

function getEntry({ store }: Pick<ChatDependencies, 'store'>, chatId: string, seq: number): Message | undefined {
  return store.messages.listAfter(chatId, seq - 1, 1)[0]
}

/** Whether `text` equals an option of the entry `replyToSeq` or, if that is undefined, of the awaited question. */
export function isOptionAnswer(
  dependencies: Pick<ChatDependencies, 'store'>,
  chatId: string,
  { text, replyToSeq }: Pick<Message, 'text' | 'replyToSeq'>,
): boolean {
  const questionSeq =
    replyToSeq === undefined ? dependencies.store.chats.getActivityState(chatId).questionSeq : replyToSeq
  if (questionSeq === null) return false
  const options = getEntry(dependencies, chatId, questionSeq)?.options ?? []
  return options.some((option) => option.toWellFormed() === text)
}

/** An entry that is not marked as a question can be answered until the owner's next message. */
function assertAnswerable(chat: ChatRow, replyToSeq: number, target: Message | undefined): void {
  if (replyToSeq > chat.lastSeq) {
    const message = `replyToSeq: must be at most ${chat.lastSeq}, the last entry of this chat; got ${replyToSeq}`
    throw new BackchannelError('invalid', 'invalid_input', message)
  }
  const isOpen = target?.options
    ? listOpenSeqs(decodeQuestions(chat)).includes(replyToSeq)
    : replyToSeq >= chat.lastOwnerSeq
  if (!isOpen) {
    const message = 'That question has been answered or closed in the meantime, so this answer was not sent.'
    throw new BackchannelError('conflict', 'question_closed', message)
  }
}

/**
 * Returns the questions that an owner message leaves open, and the `replyToSeq` to store with it, which is undefined
 * if the order of the transcript already shows its meaning. Throws if `replyToSeq` names a closed question.
 */
export function resolveReply(
  dependencies: Pick<ChatDependencies, 'store'>,
  chat: ChatRow,
  { text, replyToSeq }: Pick<Message, 'text' | 'replyToSeq'>,
): { questions: Questions; replyToSeq: ReplyToSeq } {
  if (replyToSeq === undefined) return { questions: NO_QUESTIONS, replyToSeq }
  const openQuestions = decodeQuestions(chat)
  if (replyToSeq === null) {
    const isAnswerExpected = isWaiting(chat.activity) || chat.questionSeq !== null
    return { questions: openQuestions, replyToSeq: isAnswerExpected ? null : undefined }
  }
  const target = getEntry(dependencies, chat.id, replyToSeq)
  assertAnswerable(chat, replyToSeq, target)
  const questions = applyAnswer(openQuestions, replyToSeq, target?.options?.includes(text) ?? false)
  const isUnambiguous = replyToSeq === chat.lastSeq && listOpenSeqs(questions).length === 0
  return { questions, replyToSeq: isUnambiguous ? undefined : replyToSeq }
}

/**
 * Returns a preview of the entry that message `seq` answers, because an agent does not receive the `seq` of its own
 * entries.
 */
export function getReplyPreview(
  dependencies: Pick<ChatDependencies, 'store'>,
  chatId: string,
  seq: number,
): string | null | undefined {
  const replyToSeq = dependencies.store.messages.getReplyToSeq(chatId, seq)
  if (replyToSeq === null || replyToSeq === undefined) return replyToSeq
  const target = getEntry(dependencies, chatId, replyToSeq)
  return target && buildPreview(getSummaryText(target.text, target.attachments), REPLY_PREVIEW_CHARACTERS)
}
