import { hash } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import type { Alert, ApprovalRequest, ApprovalResponse } from '../../contracts/index.ts'

/** Covers every field that the owner is shown, so that a decision applies to no other request. */
export function getRequestDigest(request: ApprovalRequest): string {
  const { title, command, directory, diff, details, plan, questions, decisions, chatScope } = request
  return hash(
    'sha256',
    JSON.stringify([title, command, directory, diff, details, plan, questions, decisions, chatScope]),
  )
}

/** Trims the owner's text, and omits what is blank. A denial has no answers. */
export function normalizeResponse({ decision, message, answers = {} }: ApprovalResponse): ApprovalResponse {
  const response: ApprovalResponse = { decision }
  if (message?.trim()) response.message = message.trim()
  const answerEntries = Object.entries(answers)
    // An answer is not trimmed, because it may have to equal an option's label.
    .map(([id, values]): [string, string[]] => [id, [...new Set(values.filter((value) => value.trim()))]])
    .filter(([, values]) => values.length > 0)
  if (decision !== 'deny' && answerEntries.length > 0) response.answers = Object.fromEntries(answerEntries)
  return response
}

/** Returns why the normalized `response` does not fit `request`, if it does not. */
export function findResponseError(request: ApprovalRequest, response: ApprovalResponse): string | undefined {
  const { decisions, questions = [] } = request
  if (!decisions.includes(response.decision))
    return `decision must be one of ${decisions.join(', ')} for this approval, not "${response.decision}".`
  if (response.decision === 'deny') return undefined
  const answers = new Map(Object.entries(response.answers ?? {}))
  const unknownId = answers.keys().find((id) => !questions.some((question) => question.id === id))
  if (unknownId !== undefined) return `answers has the key "${unknownId.slice(0, 80)}", which is not a question's id.`
  for (const { id, allowsMultiple } of questions) {
    const answerCount = answers.get(id)?.length ?? 0
    if (answerCount === 0) return `answers has no answer to the question "${id}".`
    if (answerCount > 1 && !allowsMultiple) return `The question "${id}" takes one answer, not ${answerCount}.`
  }
  return undefined
}

/** A repeat may omit the note. It may not have another, because the agent would never receive that. */
export const isRepeatedResponse = (saved: ApprovalResponse, response: ApprovalResponse): boolean =>
  saved.decision === response.decision &&
  isDeepStrictEqual(saved.answers, response.answers) &&
  (response.message === undefined || response.message === saved.message)

/** Omits the command and the diff: they may contain secrets, and an alert passes through other companies' servers. */
export function buildAlertContent({ title, questions }: ApprovalRequest): Pick<Alert, 'headline' | 'text'> {
  return questions?.[0]
    ? { headline: 'Needs your answer', text: questions[0].text }
    : { headline: 'Needs your permission', text: title }
}
