// Handles the `Stop` event: completes the turn, and makes the agent continue, a bounded number of times, while work remains.
import type { PluginContext } from '../../../kernel/index.ts'
import {
  ChatDeleted,
  GoalWaiting,
  type Chat,
  type Delivery,
  type Goals,
  type Presence,
  type Queue,
} from '../../contracts/index.ts'
import { filterByReceipt } from './receipts.ts'

const MAX_REMINDERS = 3

const READ_MESSAGE_PROMPT = 'The owner has sent a message: call chat_read, and act on it.'
const CONTINUE_GOAL_PROMPT =
  'The goal is active: call goal_read and go on with it, or call goal_finish if it is met or you are blocked.'
const AWAIT_ANSWER_PROMPT =
  'The goal is active and your question is open: go on with what you can, then call chat_await.'

/**
 * Runs inside a transaction. Returns a continuation prompt, or `undefined` if the agent may stop.
 * With `hasRunningSubagents`, the turn is not completed.
 */
type StopHandler = (chatId: string, hasRunningSubagents: boolean) => string | undefined

export function createStopHandler(
  ctx: PluginContext,
  {
    chat,
    queue,
    delivery,
    presence,
    goals,
  }: { chat: Chat; queue: Queue; delivery: Delivery; presence: Presence; goals?: Goals },
): StopHandler {
  /** The number of reminders for the same unacknowledged `seqs`, by chat id. */
  const reminders = new Map<string, { seqs: string; count: number }>()
  ctx.on(ChatDeleted, ({ chatId }) => void reminders.delete(chatId))

  function issueMessageReminder(chatId: string): string | undefined {
    const { sent, unsent } = delivery.getBacklog(chatId)
    const seqs = [...sent, ...unsent].join()
    if (!seqs) return undefined
    const previousReminder = reminders.get(chatId)
    const count = previousReminder?.seqs === seqs ? previousReminder.count + 1 : 1
    if (count > MAX_REMINDERS) return undefined
    reminders.set(chatId, { seqs, count })
    return READ_MESSAGE_PROMPT
  }

  /** Checks the receipt, since a message that the agent has read stays unacknowledged until its turn completes. */
  const hasUnreadMessage = (chatId: string): boolean =>
    chat.findMessage(chatId, delivery.getBacklog(chatId).lastOwnerSeq)?.receipt === 'saved'

  const hasUnfetchedMessage = (chatId: string): boolean =>
    filterByReceipt(chat, chatId, delivery.getBacklog(chatId).sent, 'saved').length > 0

  function issueGoalContinuation(chatId: string): string | undefined {
    // Only a chat that can be woken may stop until its wait is over.
    if (chat.summary(chatId).wake && ctx.call(GoalWaiting, { chatId })) return undefined
    const goal = goals?.enforceLimits(chatId)
    if (!goals || goal?.status !== 'active') return undefined
    goals.recordIdleTurn(chatId)
    goals.recordContinuation(chatId, goal.revision)
    return chat.summary(chatId).questionSeq === undefined ? CONTINUE_GOAL_PROMPT : AWAIT_ANSWER_PROMPT
  }

  return (chatId, hasRunningSubagents) => {
    // Record presence first, because the queue is not released to an offline agent.
    presence.markAgentPresent(chatId)()
    // `endTurn` would expire a message that a wake has announced and the agent has not fetched.
    const reminder = hasUnfetchedMessage(chatId) && !chat.summary(chatId).stopped && issueMessageReminder(chatId)
    if (reminder) return reminder
    if (!hasRunningSubagents) delivery.endTurn(chatId)
    if (chat.summary(chatId).stopped) return undefined
    if (hasRunningSubagents) return hasUnreadMessage(chatId) ? issueMessageReminder(chatId) : undefined
    queue.releaseIfDue(chatId)
    return issueMessageReminder(chatId) ?? issueGoalContinuation(chatId)
  }
}
