import { Type, type Static } from '../../kernel/index.ts'
import type { Message } from './chat-messages.ts'
import type { ChatSummary } from './chat-summary.ts'
import type { KnownDetails } from './chat.ts'
import type { ListedInboxItem } from './inbox.ts'

/** Every extension point of the owner app. Bundled features and UI modules fill the same slots. */
export const UiSlot = Type.Enum([
  'aboveComposer',
  'draft',
  'composerTools',
  'chatHeader',
  'chatStatus',
  'chatMenu',
  'chatSettings',
  'transcriptStart',
  'entry',
  'afterEntry',
  'messageActions',
  'chatRow',
  'sidebar',
  'newChatDialog',
  'newChatOptions',
  'deleteChatOptions',
  'goalEditor',
  'goalBudgets',
  'goalBar',
  'queueEntry',
  'inboxItem',
  'settings',
  'statistics',
  'page',
  'fallbackPage',
])
export type UiSlot = Static<typeof UiSlot>

/** The options of the goal that is being edited. Saving sends only those that were set. */
export interface GoalForm {
  /** Saving creates a goal. */
  isNew: boolean
  getOption(name: string): unknown
  /** `null` removes the option. */
  setOption(name: string, value: unknown): void
}

/** The chat that New chat is about to create. A change of either field mounts the slot's items again. */
export interface ChatForm {
  project?: string
  /** Replaces `project` if the owner chose a directory that is not yet a project. */
  directory?: string
  /** Sets a field of `chat.create`. */
  setOption(name: string, value: unknown): void
}

/** The deletion that the owner is about to confirm. */
export interface DeleteForm {
  chatId: string
  /** The handler added last runs instead of `chat.delete`, and the dialog shows its error. Returns its remover. */
  addHandler(handler: () => Promise<unknown>): () => void
}

/** The API passed to `mount`. Its listeners are removed when the module is unmounted. */
export interface UiHost {
  slot: UiSlot
  /** Calls an owner action. */
  act<Output = unknown>(name: string, input?: object): Promise<Output>
  /** Subscribes to an event of `OwnerApi.publish`, with its `topic` if it has one. `reset` means that events were missed. */
  on<Data = unknown>(type: string, listener: (data: Data) => void, options?: { topic?: string }): void
  /** Shows a toast notification. */
  tell(text: string): void
  go(path: string): void
  /** Present in the slots of the chat screen. */
  chat?: {
    id: string
    /** The composer's text. */
    draft: string
    /** Calls `listener` now, and after each change. */
    watch(listener: (summary: ChatSummary, details: Partial<KnownDetails> & Record<string, unknown>) => void): void
  }
  /** Present in the `entry`, `afterEntry` and `messageActions` slots. */
  message?: Message
  /** Present in the `chatRow` slot. `watch` calls `listener` now, and after each change. */
  row?: { chatId: string; watch(listener: (summary: ChatSummary) => void): void }
  /** Present in the `newChatDialog` slot. `project` is the project in which the owner asked for a chat. */
  dialog?: { project?: string; close(): void }
  /** Present in the `newChatOptions` slot. */
  chatForm?: ChatForm
  /** Present in the `deleteChatOptions` slot. */
  deleteForm?: DeleteForm
  /** Present in the `goalEditor` and `goalBudgets` slots. */
  goalForm?: GoalForm
  /** Present in the `queueEntry` slot. */
  queueEntry?: { id: string }
  /** Present in the `inboxItem` slot: the item as it was when the module was mounted. */
  inboxItem?: ListedInboxItem
  /** In the `statistics` slot, the length of the selected period. Undefined for all time. */
  days?: number
}
