// Which questions are open, and which of them an owner message answers.

/** Beyond this many open questions, the oldest are closed. */
const MAX_EARLIER_QUESTIONS = 50

export interface Questions {
  /** The question for whose answer the chat waits. */
  questionSeq: number | null
  /** Questions that can still be answered but do not block the chat, oldest first. */
  earlierSeqs: number[]
}

export const NO_QUESTIONS: Questions = { questionSeq: null, earlierSeqs: [] }

export function listOpenSeqs({ questionSeq, earlierSeqs }: Questions): number[] {
  return questionSeq === null ? earlierSeqs : [...earlierSeqs, questionSeq]
}

/** Sets the awaited question to `questionSeq`, or to none if it is `null`. The previous question stays answerable. */
export function replaceQuestion(questions: Questions, questionSeq: number | null): Questions {
  return { questionSeq, earlierSeqs: listOpenSeqs(questions).slice(-MAX_EARLIER_QUESTIONS) }
}

/** A selected option closes only the question `replyToSeq`. Free text also closes the earlier questions. */
export function applyAnswer({ questionSeq, earlierSeqs }: Questions, replyToSeq: number, isOption: boolean): Questions {
  const isStillOpen = (seq: number): boolean => (isOption ? seq !== replyToSeq : seq > replyToSeq)
  return {
    questionSeq: questionSeq !== null && isStillOpen(questionSeq) ? questionSeq : null,
    earlierSeqs: earlierSeqs.filter(isStillOpen),
  }
}
