// Maps chat events to alerts, and suppresses duplicates.
import {
  ActivityChanged,
  AgentEnded,
  GoalChanged,
  MessageAdded,
  RequestCompleted,
  RetryPending,
  ToolCalled,
} from '../../contracts/index.ts'
import type { Alert, Chat } from '../../contracts/index.ts'
import type { NotificationsContext } from './config.ts'
import type { NotificationStore } from './store.ts'

interface TriggerDependencies {
  chat: Chat
  store: NotificationStore
  notify: (alert: Alert) => void
}

export function registerTriggers(ctx: NotificationsContext, { chat, store, notify }: TriggerDependencies): void {
  const hasOpenQuestion = (chatId: string): boolean => chat.summary(chatId).questionSeq !== undefined

  function notifyError(chatId: string, text: string): void {
    if (store.claimKey(chatId, 'error')) notify({ chatId, event: 'errors', headline: 'Problem', text })
  }

  function notifyInputRequired(chatId: string, text: string): void {
    if (store.claimKey(chatId, 'input')) notify({ chatId, event: 'inputRequired', headline: 'Needs your answer', text })
  }

  /**
   * An open question keeps the activity at `waiting` after the turn ends, so `ActivityChanged` does not release the
   * key.
   */
  function handleTurnEnd(chatId: string): void {
    if (hasOpenQuestion(chatId)) store.releaseKeys(chatId, 'input')
  }

  ctx.on(MessageAdded, ({ chatId, message: { role, label, text, options } }) => {
    if (role === 'user') return store.releaseKeys(chatId, 'input', 'completion', 'error')
    // A labelled entry reports an event that raises its own alert.
    if (label) return
    if (role === 'agent') {
      notify({ chatId, event: 'messages', headline: 'Message', text })
      if (options) notifyInputRequired(chatId, text)
      return
    }
    store.claimKey(chatId, 'warning')
    if (!ctx.call(RetryPending, { chatId, event: 'errors' })) notifyError(chatId, text)
  })

  ctx.on(ActivityChanged, ({ chatId, activity }) => {
    if (activity === 'idle') store.releaseKeys(chatId, 'input', 'completion', 'warning')
    // A question raised its alert when it was asked.
    if (activity !== 'waiting' || hasOpenQuestion(chatId)) return
    notifyInputRequired(chatId, chat.lastReply(chatId)?.text ?? 'The agent is waiting for you.')
  })

  ctx.on(RequestCompleted, ({ chatId }) => {
    // A request whose last entry is a warning, such as an undelivered message, is reported as an error.
    const lastEntry = store.isKeyClaimed(chatId, 'warning')
      ? chat.findMessage(chatId, chat.summary(chatId).lastSeq)
      : undefined
    if (lastEntry?.role === 'warning') return notifyError(chatId, lastEntry.text)
    if (store.isKeyClaimed(chatId, 'completion')) return
    const text = chat.lastReply(chatId)?.text ?? 'The agent has completed your request.'
    notify({ chatId, event: 'completed', headline: 'Done', text })
  })

  ctx.on(GoalChanged, ({ chatId, goal, by }) => {
    if (by === 'owner' || goal.status === 'active') return store.releaseKeys(chatId, 'input', 'completion')
    // Claiming the key suppresses the `completed` or `inputRequired` alert that would follow.
    if (goal.status === 'completed') {
      store.claimKey(chatId, 'completion')
      notify({ chatId, event: 'completed', headline: 'Goal completed', text: goal.summary ?? goal.markdown })
    } else {
      if (ctx.config.events.goalBlocked) store.claimKey(chatId, 'input')
      notify({ chatId, event: 'goalBlocked', headline: `Goal ${goal.status}`, text: goal.reason ?? '' })
    }
  })

  ctx.on(ToolCalled, ({ chatId, call }) => {
    store.releaseKeys(chatId, 'silence', 'warning')
    if (call?.tool.name === 'turn_completed') handleTurnEnd(chatId)
  })
  ctx.on(AgentEnded, ({ chatId }) => handleTurnEnd(chatId))
}
