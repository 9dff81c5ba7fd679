// Builds the wake prompt.
import type { PromptMessages, Goal } from '../../contracts/index.ts'
import type { SchedulerState } from './rules/state.ts'

/** Applies separately to the messages and to the goal. The agent fetches the remainder with a tool. */
export const MAX_PROMPT_CHARACTERS = 8000

export interface PromptInputs {
  promptMessages: PromptMessages
  /** Instructs a new conversation to fetch the context of the previous one. */
  handoffPrompt?: string
  /** Seqs of messages that an earlier prompt included and the agent has not acknowledged. */
  unacknowledgedSeqs: number[]
  goal?: Goal
  isGoalDue: boolean
  lastTurn: SchedulerState['lastTurn']
}

const PREAMBLE =
  'This is Backchannel, your line to your owner, who is away and reads only what you send with its chat_write tool.'

const RESUME_INSTRUCTION = 'Your last turn was cut short. Check what is already done, and finish the remaining work.'

function describeReply(replyTo: string | null | undefined): string {
  if (replyTo === undefined) return ''
  return replyTo === null ? ' (not an answer to what you asked)' : ` (answers your ${JSON.stringify(replyTo)})`
}

function formatMessage({ seq, text, attachments, repeated, replyTo }: PromptMessages['messages'][number]): string {
  const annotation = `${describeReply(replyTo)}${repeated ? ' (handle it only if you have not yet)' : ''}`
  const attachmentList = attachments?.map(({ id, name }) => `${JSON.stringify(name)} (id ${id})`).join(', ')
  return [
    `Message from the owner, seq ${seq}${annotation}:`,
    text,
    attachmentList && `Open with chat_get_attachment: ${attachmentList}`,
  ]
    .filter(Boolean)
    .join('\n\n')
}

function formatGoal({ status, revision, markdown, feedback }: Goal, isDue: boolean): string | undefined {
  if (status === 'paused') return 'The goal is paused: do not work on it.'
  if (status === 'blocked')
    return 'The goal is blocked. If the owner has removed the obstacle, call goal_read and goal_resume.'
  if (!isDue) return undefined
  const objective = markdown.length > MAX_PROMPT_CHARACTERS ? 'Get it with goal_read.' : markdown
  const rejection = feedback ? 'Your claim of completion failed its verification: call goal_read to see why. ' : ''
  return `\
The goal (revision ${revision}) is active and not yet finished:

${objective}

${rejection}Check what is already done, and go on without asking. Once it is met, or you are blocked, call goal_finish.`
}

/** The instructions for a live session besides the owner's messages. Its own history already records a Stop. */
export function buildTurnInstructions({
  goal,
  isGoalDue,
  lastTurn,
}: Pick<PromptInputs, 'goal' | 'isGoalDue' | 'lastTurn'>): string | undefined {
  const paragraphs = [lastTurn === 'cutShort' && RESUME_INSTRUCTION, goal && formatGoal(goal, isGoalDue)]
  return paragraphs.filter(Boolean).join('\n\n') || undefined
}

/** Consists of fixed sentences only, for a transport that must carry none of the owner's text. */
export function buildNotificationPrompt({ isGoalDue, lastTurn }: Pick<PromptInputs, 'isGoalDue' | 'lastTurn'>): string {
  return [
    'This is Backchannel. Call chat_read now, and act on what it returns.',
    lastTurn === 'cutShort' && RESUME_INSTRUCTION,
    lastTurn === 'stopped' && 'The owner stopped your last turn. Do not resume that work unless a message asks for it.',
    isGoalDue && 'The goal is active and not yet finished: get it with goal_read, and continue it.',
  ]
    .filter(Boolean)
    .join(' ')
}

export function buildPrompt({
  promptMessages: { messages, omittedSeqs },
  handoffPrompt,
  unacknowledgedSeqs,
  goal,
  isGoalDue,
  lastTurn,
}: PromptInputs): string {
  const lastSeq = messages.at(-1)?.seq
  const recentUnacknowledgedSeqs = unacknowledgedSeqs.slice(-20).join(', ')
  return [
    PREAMBLE,
    handoffPrompt,
    lastTurn === 'cutShort' && RESUME_INSTRUCTION,
    lastTurn === 'stopped' &&
      'The owner stopped your last turn. Do not take that work up again unless it is asked for below.',
    recentUnacknowledgedSeqs &&
      `You have not confirmed seq ${recentUnacknowledgedSeqs}. First get any that is new to you with chat_read and its seq.`,
    ...messages.map(formatMessage),
    omittedSeqs.length > 0 && `More is unread: call chat_read${lastSeq ? ` with seen ${lastSeq}` : ''} before you act.`,
    goal && formatGoal(goal, isGoalDue),
    `Report with chat_write${lastSeq ? `, and pass seen ${lastSeq} from now on` : ''}.`,
  ]
    .filter(Boolean)
    .join('\n\n')
}
