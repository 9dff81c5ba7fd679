import { ActivityChanged, RequestCompleted } from '../../contracts/index.ts'
import type { ChatDependencies } from './dependencies.ts'
import { getActivityAfterWork, toPublicActivity, type Activity } from './rules/activity.ts'
import { isStopHold } from './rules/holds.ts'
import type { ChatRow } from './store/chats.ts'

/** Sets the chat's activity, and calls `ActivityChanged` if the public activity changes. */
export function setActivity(
  { ctx, store, feed }: Pick<ChatDependencies, 'ctx' | 'store' | 'feed'>,
  chat: ChatRow,
  nextActivity: Activity,
): void {
  if (nextActivity === chat.activity) return
  store.chats.update(chat.id, { activity: nextActivity, isNeedDismissed: 0 })
  feed.markChatChanged(chat.id)
  const activity = toPublicActivity(nextActivity)
  if (activity !== toPublicActivity(chat.activity)) ctx.call(ActivityChanged, { chatId: chat.id, activity })
}

export function recordAgentWork(dependencies: Pick<ChatDependencies, 'ctx' | 'store' | 'feed'>, chatId: string): void {
  const chat = dependencies.store.chats.get(chatId)
  if (chat.emptyWaitsSince !== null) dependencies.store.chats.update(chatId, { emptyWaitsSince: null })
  setActivity(dependencies, chat, getActivityAfterWork(chat.activity))
}

/** Records new work from the owner. An agent that was not working counts as outside its turn until its next call. */
export function recordOwnerWork(
  dependencies: Pick<ChatDependencies, 'ctx' | 'store' | 'feed' | 'presence'>,
  chat: ChatRow,
  nextActivity: Activity,
): void {
  if (chat.activity !== 'working' && nextActivity === 'working' && !dependencies.presence.hasCallInFlight(chat.id)) {
    dependencies.store.chats.update(chat.id, { isAgentInTurn: 0 })
  }
  setActivity(dependencies, chat, nextActivity)
}

/** Completes the current request or, if a question is open, sets the activity to `asking` instead. */
export function completeRequest(dependencies: Pick<ChatDependencies, 'ctx' | 'store' | 'feed'>, chatId: string): void {
  const { ctx, store } = dependencies
  const chat = store.chats.get(chatId)
  if (chat.questionSeq !== null) return setActivity(dependencies, chat, 'asking')
  const wasRequested = chat.isRequestOpen ?? chat.lastOwnerSeq > chat.completedSeq
  store.chats.update(chatId, { earlierQuestionSeqs: null, completedSeq: chat.lastSeq, isRequestOpen: null })
  if (wasRequested && !store.chats.listHolds(chatId).some(isStopHold)) ctx.call(RequestCompleted, { chatId })
  setActivity(dependencies, chat, 'idle')
}
