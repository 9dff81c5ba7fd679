// The messages to the agent about an approval that timed out.
import type { ApprovalRequest, ApprovalResponse } from '../../contracts/index.ts'
import { truncateText } from '../../lib/plain-text.ts'

const MAX_QUOTE_LENGTH = 2000

export const TIMEOUT_RESPONSE: ApprovalResponse = {
  decision: 'deny',
  message:
    'The owner is away, so Backchannel declined this for now. You will get a message if they allow it. Until then do ' +
    'not repeat it or reach its effect another way: do other work on the goal. If none is left, call goal_finish as blocked.',
}

/** An indented code block, so that the agent's text cannot pose as the owner's. */
function quoteText(text: string): string {
  return truncateText(text, MAX_QUOTE_LENGTH)
    .split(/\r\n|[\r\n\u2028\u2029]/)
    .map((line) => `    ${line}`)
    .join('\n')
}

/** Returns the owner message for a late `response`. A denial without a note needs none: the agent was already refused. */
export function buildLateMessage(
  request: ApprovalRequest,
  { decision, message, answers }: ApprovalResponse,
): string | undefined {
  if (decision === 'deny' && !message) return undefined
  const { title, command, diff, plan, details, questions = [] } = request
  const quote = quoteText([title, command ?? diff ?? plan ?? details].filter(Boolean).join('\n'))
  const paragraphs =
    decision === 'deny'
      ? ['I deny your earlier request:', quote]
      : answers
        ? [
            'Here are my answers to your earlier questions.',
            ...questions.flatMap(({ id, text }) => [quoteText(text), answers[id]!.join(', ')]),
          ]
        : [
            'I now allow your earlier request:',
            quote,
            'If it is still needed, repeat it with exactly the same arguments.',
          ]
  return [...paragraphs, message].filter(Boolean).join('\n\n')
}
