// Stores each completion in the transaction that completes it.
import type { PluginContext } from '../../../kernel/index.ts'
import {
  ActivityChanged,
  ChatDeleted,
  GoalChanged,
  MessageAdded,
  RequestCompleted,
  TurnDenied,
} from '../../contracts/index.ts'
import type { Chat, Clock } from '../../contracts/index.ts'
import type { InboxStore } from './store.ts'

const MAX_TEXT_LENGTH = 500
const truncateText = (text: string): string => text.slice(0, MAX_TEXT_LENGTH).toWellFormed()

export function recordCompletions(
  ctx: PluginContext,
  { clock, chat, store }: { clock: Clock; chat: Chat; store: InboxStore },
): void {
  /** The chats whose current request is already recorded, as a completed goal. */
  const recordedChatIds = new Set<string>()
  /** The chats whose request ends undone if they become idle without `RequestCompleted`. */
  const deniedChatIds = new Set<string>()

  ctx.on(GoalChanged, ({ chatId, goal: { status, revision, summary, markdown, checkCommand, lastCheck } }) => {
    deniedChatIds.delete(chatId)
    if (status !== 'completed') return
    recordedChatIds.add(chatId)
    const hasPassed = lastCheck?.exitCode === 0 && lastCheck.command === checkCommand
    store.saveCompletion({
      chatId,
      goalRevision: revision,
      at: clock.now(),
      state: 'finished',
      passedCheck: hasPassed ? lastCheck.command : null,
      text: truncateText(summary ?? markdown),
    })
  })

  function recordRequest(chatId: string, isDenied: boolean): void {
    const { lastSeq, holds, stopped } = chat.summary(chatId)
    if (holds.some(({ needsOwner }) => needsOwner) || (isDenied && stopped)) return
    const lastEntry = chat.findMessage(chatId, lastSeq)
    store.saveCompletion({
      chatId,
      goalRevision: 0,
      at: clock.now(),
      state: isDenied || lastEntry?.role === 'warning' ? 'refused' : 'finished',
      passedCheck: null,
      text: lastEntry && lastEntry.role !== 'user' ? truncateText(lastEntry.text) : '',
    })
  }

  ctx.on(RequestCompleted, ({ chatId }) => {
    deniedChatIds.delete(chatId)
    if (!recordedChatIds.delete(chatId)) recordRequest(chatId, false)
  })
  ctx.on(TurnDenied, ({ chatId }) => void deniedChatIds.add(chatId))
  ctx.on(ActivityChanged, ({ chatId, activity }) => {
    if (deniedChatIds.delete(chatId) && activity === 'idle') recordRequest(chatId, true)
  })

  ctx.on(MessageAdded, ({ chatId, message }) => {
    if (message.role === 'user') recordedChatIds.delete(chatId)
  })
  ctx.on(ChatDeleted, ({ chatId }) => {
    recordedChatIds.delete(chatId)
    deniedChatIds.delete(chatId)
  })
}
