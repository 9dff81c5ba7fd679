import { event, hook, query } from '../../kernel/index.ts'
import type { Message } from './chat-messages.ts'
import type { ChatSummary } from './chat-summary.ts'
import type { ActionCaller } from './owner-actions.ts'
import type { ToolCall } from './agent-tools.ts'

/** A commit or a timer may have changed the chat's own state. `chat.refresh` does not emit it, so a listener may refresh. */
export const ChatChanged = event<ChatSummary>('chat.changed@2')

/** The chat was published to the owner, after a change or a `chat.refresh`. For plugins that display or measure it. */
export const ChatPublished = event<ChatSummary>('chat.published@1')

/** The owner pressed Stop. Runs outside any transaction and before the Stop is saved, so also when the disk is full. */
export const StopRequested = event<{ chatId: string }>('chat.stop-requested@1')

// The remaining hooks run inside the transaction that they describe. A throw rolls it back; put side effects in
// `afterCommit`.

/** Each plugin must delete its data for `chatId`. */
export const ChatDeleted = hook<{ chatId: string; deleteWorkspace?: boolean }>('chat.deleted@1')
/**
 * Called when the owner sends `text`. Return a replacement `text`, or the `reply` of a command that was run instead.
 * Not called for an answer that equals one of its question's options.
 */
export const OwnerSending = query<
  { chatId: string; text: string; expectedGoalRevision?: number; caller?: ActionCaller },
  { text: string } | { reply: string; isRefused?: boolean; goalRevision?: number }
>('chat.owner-sending@1')
/** The owner is sending a message in mode `interrupt`. Precedes its `MessageAdded`. */
export const InterruptRequested = hook<{ chatId: string }>('chat.interrupt-requested@1')
/** A message was appended to a transcript. For a queued message, that happens on its release. */
export const MessageAdded = hook<{ chatId: string; message: Message }>('chat.message-added@1')
/** A conversation started a tool call. `call` is absent for one of the agent's native tools. */
export const ToolCalled = hook<{ chatId: string; call?: ToolCall; isWork: boolean }>('chat.tool-called@1')
/** The chat's activity changed. */
export const ActivityChanged = hook<{ chatId: string; activity: ChatSummary['activity'] }>('chat.activity-changed@1')
/**
 * The agent completed an owner message or goal. Not called for a greeting or a stopped request. Precedes the change to
 * `idle`.
 */
export const RequestCompleted = hook<{ chatId: string }>('chat.request-completed@1')
/** The owner's denial left a turn's work undone. If that ends the request, `RequestCompleted` is not called. */
export const TurnDenied = hook<{ chatId: string }>('chat.turn-denied@1')
/** The chat's project was set, changed or removed. */
export const ProjectChanged = hook<{ chatId: string }>('chat.project-changed@1')
/** The owner pressed Stop, or a plugin called `Queue.stopChat` with a `reason`. */
export const ChatStopped = hook<{ chatId: string; reason?: string }>('chat.stopped@1')
