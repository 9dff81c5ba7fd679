import type { Backfill, Chat, ChatProjects, Conversations, Delivery, Presence, Queue } from '../../contracts/index.ts'
import type { ChatDependencies } from './dependencies.ts'
import * as backfill from './backfill.ts'
import { issueBoundToken } from './bound-tokens.ts'
import {
  addConversationAlias,
  findChatIdByIdentity,
  findChatIdsByMeta,
  issueHandle,
  removeConversationAlias,
  type CallResolver,
} from './conversations.ts'
import { isCurrentConversation, canLeaveChat, resetConversation, takeOverChat } from './handoff.ts'
import { assignWork, removeHold, addHold, stopChat } from './holds.ts'
import { markAgentExited, markAgentPresent, recordNativeToolCall } from './observed-activity.ts'
import {
  acknowledgeMessages,
  endTurn,
  getBacklog,
  loadPromptMessages,
  recordPromptOutcome,
  releaseEntryIf,
  requeueMessages,
} from './prompt-delivery.ts'
import { addQueueEntry, editQueueEntry, guardNewerStop, releaseIfDue, sendMessage } from './queue.ts'
import { validateEntry } from './rules/entries.ts'
import { buildSummary, getChatProject } from './summary.ts'
import { appendEntry, deriveTitle, hasOwnerRequest } from './transcript.ts'
import { buildIdempotencyKey } from './turns.ts'

const MESSAGE_PAGE_SIZE = 500

interface ChatServices {
  chat: Chat
  chatProjects: ChatProjects
  queue: Queue
  conversations: Conversations
  delivery: Delivery
  presence: Presence
  backfill: Backfill
}

export function createChatServices(
  dependencies: ChatDependencies,
  { getChatId, findChatId }: CallResolver,
): ChatServices {
  const { db, store, feed, waits } = dependencies
  const wrapInTransaction =
    <Args extends unknown[], T>(work: (dependencies: ChatDependencies, ...args: Args) => T) =>
    (...args: Args): T =>
      db.transaction(() => work(dependencies, ...args))

  return {
    chat: {
      idOf: getChatId,
      listIds: store.chats.listIds,
      has: store.chats.has,
      assertExists: (chatId) => void store.chats.getActivityState(chatId),
      summary: (chatId) => buildSummary(dependencies, store.chats.getOverview(chatId)),
      listMessagesAfter: (chatId, seq) => store.messages.listAfter(chatId, seq, MESSAGE_PAGE_SIZE),
      findMessage: (chatId, seq) => store.messages.listAfter(chatId, seq - 1, 1)[0],
      lastReply: (chatId) =>
        store.messages.listLatest(chatId, 'agent', [store.chats.get(chatId).lastOwnerSeq, Infinity], 1)[0],

      send: wrapInTransaction(sendMessage),
      postEntry: (chatId, entry) => void db.transaction(() => appendEntry(dependencies, chatId, validateEntry(entry))),
      suggestTitle(chatId, text) {
        if (hasOwnerRequest(store.chats.get(chatId))) return
        deriveTitle(dependencies, chatId, text)
        store.chats.update(chatId, { hasSuggestedTitle: 1 })
      },
      refresh(chatId) {
        feed.markDetailsChanged(chatId)
        waits.notify(chatId)
      },
    },
    chatProjects: {
      getProject: (chatId) => getChatProject(dependencies, chatId),
      setDirectory: (chatId, directory) => db.transaction(() => store.chats.update(chatId, { directory })),
    },
    queue: {
      addHold: wrapInTransaction(addHold),
      removeHold: wrapInTransaction(removeHold),
      releaseIfDue: wrapInTransaction(releaseIfDue),
      releaseEntryIf: wrapInTransaction(releaseEntryIf),
      addEntry: wrapInTransaction(addQueueEntry),
      editEntry: wrapInTransaction(editQueueEntry),
      stopChat: wrapInTransaction(stopChat),
      assignWork: (chatId, { expectedStopCount, isAnswer } = {}) =>
        db.transaction(() =>
          guardNewerStop(dependencies, { chatId, expectedStopCount }, () =>
            assignWork(dependencies, chatId, { isAnswer }),
          ),
        ),
      setRequestOpen: (chatId, isOpen) => store.chats.update(chatId, { isRequestOpen: isOpen ? 1 : 0 }),
    },
    conversations: {
      findChatId,
      findChatIdsByMeta: (metas) => findChatIdsByMeta(dependencies, metas),
      findChatIdByIdentity: (identity) => findChatIdByIdentity(dependencies, identity),
      runOnce: (call, requestId, input, work) =>
        db.once({ ...buildIdempotencyKey(dependencies, getChatId(call), call.tool.name, requestId), input }, work)
          .result,
      resetRequestIds: (chatId) =>
        store.chats.update(chatId, { requestEpoch: store.chats.get(chatId).requestEpoch + 1 }),
      takeOverChat: wrapInTransaction(takeOverChat),
      isCurrentConversation: (call, chatId) => isCurrentConversation(dependencies, call, chatId),
      canLeaveChat: (call) => canLeaveChat(dependencies, call),
      hasConversation: store.conversations.hasCurrent,
      resetConversation: wrapInTransaction(resetConversation),
      issueBoundToken: wrapInTransaction(issueBoundToken),
      issueHandle: wrapInTransaction(issueHandle),
      addAlias: wrapInTransaction(addConversationAlias),
      removeAlias: wrapInTransaction(removeConversationAlias),
    },
    delivery: {
      getBacklog: (chatId) => getBacklog(dependencies, chatId),
      loadPromptMessages: wrapInTransaction(loadPromptMessages),
      recordPromptOutcome: wrapInTransaction(recordPromptOutcome),
      requeueMessages: wrapInTransaction(requeueMessages),
      acknowledgeMessages: wrapInTransaction(acknowledgeMessages),
      endTurn: wrapInTransaction(endTurn),
    },
    presence: {
      markAgentPresent: (chatId) => markAgentPresent(dependencies, chatId),
      recordNativeToolCall: wrapInTransaction(recordNativeToolCall),
      markAgentExited: wrapInTransaction(markAgentExited),
      listLastCalls: store.chats.listLastCalls,
    },
    backfill: {
      findChatId: store.sources.findChatId,
      isChatDeleted: store.sources.isDeleted,
      createChat: wrapInTransaction(backfill.createChat),
      appendMessage: wrapInTransaction(backfill.appendMessage),
      syncMessage: wrapInTransaction(backfill.syncMessage),
      enqueueMessage: wrapInTransaction(backfill.enqueueMessage),
      retractMessages: wrapInTransaction(backfill.retractMessages),
      setState: wrapInTransaction(backfill.setState),
      reserveConversation: wrapInTransaction(backfill.reserveConversation),
    },
  }
}
