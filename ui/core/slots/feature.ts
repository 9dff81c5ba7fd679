import type { IconNode } from 'lucide'
import type { Component } from 'svelte'
import type {
  ChatForm,
  ChatSummary,
  DeleteForm,
  GoalForm,
  ListedInboxItem,
  ListedModule,
  Message,
  UiSlot,
} from '../../../plugins/contracts/index.ts'
import type { OpenChat } from '../chat/open-chat.svelte.ts'

/** What an outlet can pass to its items: as props to a component, and through `UiHost` to a module. */
export interface SlotContext {
  chat: OpenChat
  message: Message
  /** The chat of a sidebar row. */
  summary: ChatSummary
  dialog: { project?: string; close(): void }
  days: number | undefined
  goalForm: GoalForm
  queueEntry: { id: string }
  inboxItem: ListedInboxItem
  chatForm: ChatForm
  deleteForm: DeleteForm
}

interface ContextKeys {
  entry: 'chat' | 'message'
  afterEntry: 'chat' | 'message'
  messageActions: 'chat' | 'message'
  chatRow: 'summary'
  newChatDialog: 'dialog'
  newChatOptions: 'chatForm'
  deleteChatOptions: 'deleteForm'
  statistics: 'days'
  goalEditor: 'chat' | 'goalForm'
  goalBudgets: 'chat' | 'goalForm'
  queueEntry: 'chat' | 'queueEntry'
  inboxItem: 'inboxItem'
  sidebar: never
  settings: never
  page: never
  fallbackPage: never
}

/** A slot that `ContextKeys` does not list is on the chat screen, and passes `chat`. */
export type SlotProps<Slot extends UiSlot> = Pick<
  SlotContext,
  Slot extends keyof ContextKeys ? ContextKeys[Slot] : 'chat'
>

export interface SlotItem<Props extends object = any> {
  slot: UiSlot
  /** Matched against the outlet's `key`: the `kind` of an entry, the title of a Settings page, or the path of a page. */
  key?: string
  /** Names the item in links and errors. In `settings`, it also adds a page with that title. */
  title?: string
  /** A page with an icon is linked from the sidebar's footer, and any other from a row above it. */
  icon?: IconNode
  /** The page is also shown at `/`, if there are several chats. The sidebar adds no link to it. */
  isHome?: boolean
  component?: Component<Props>
  /** Replaces `component`, to keep its code out of the first load. */
  load?: () => Promise<{ default: Component<Props> }>
  /** Replaces `component` in `newChatDialog`. If it resolves with false, the chat is created without a dialog. */
  showDialog?: (project?: string) => Promise<boolean>
  /** The UI module that `component` mounts. */
  module?: ListedModule
  /** Fills the slot even if no plugin provides the feature's `role`. */
  isUnconditional?: boolean
}

/** The default export of the `feature.ts` in each directory of ui/features. */
export interface Feature {
  /** The id of a service token. `items` fill their slots only while a running plugin provides it. */
  role: string
  items: { [Slot in UiSlot]: SlotItem<SlotProps<Slot>> & { slot: Slot } }[UiSlot][]
}
