import { collection, service, Type, type Static } from '../../kernel/index.ts'

/**
 * Blocks the release of queued messages until it is removed. It is persisted, so it outlives the plugin that added it.
 */
export const Hold = Type.Object({
  name: Type.String(),
  /** Shown to the owner after "held by". */
  label: Type.String(),
  /** The default send mode is `steer` while this hold exists, because the owner's next message is probably a reply. */
  steersByDefault: Type.Optional(Type.Boolean()),
  /** The chat is blocked until the owner acts. */
  needsOwner: Type.Optional(Type.Boolean()),
  /** The reason for the hold, as a sentence shown to the owner. */
  reason: Type.Optional(Type.String()),
  /** Set in a summary if `name` is not in `ManagedHolds`. The owner may then remove the hold with `chat.liftHold`. */
  isOrphaned: Type.Optional(Type.Boolean()),
})
export type Hold = Static<typeof Hold>

/** The names of the holds that running plugins remove themselves. */
export const ManagedHolds = collection<string>('chat.managed-holds@1')

/** A queued message that a plugin acts on at its release. `data` is JSON, and only the owner receives it. */
export interface QueueEntry {
  chatId: string
  id: string
  text: string
  /** The `name` of one of `QueueEntryKinds`. While there is none, the entry and those behind it stay queued. */
  kind: string
  data: unknown
}

export interface QueueEntryKind {
  name: string
  /** Throws if the owner may not replace the entry's text with `text`. */
  validateText(chatId: string, text: string): void
  /** Runs inside the transaction that releases `entry`, and returns the text of the owner message that it becomes. */
  release(entry: QueueEntry): string
}

export const QueueEntryKinds = collection<QueueEntryKind>('chat.queue-entry-kinds@1', 'name')

/** Controls when a chat's queued messages are released. Each write joins the caller's transaction, if there is one. */
export interface Queue {
  /** Adds `hold`, or replaces the hold with the same `name`. */
  addHold(chatId: string, hold: Hold): void
  removeHold(chatId: string, name: string): void
  /** Releases the first queued message if the rules allow it, before the agent is prompted to fetch it. */
  releaseIfDue(chatId: string): void
  /** Releases the first queued message now, if a wake would release it and it has a `kind` that `isMatch` accepts. */
  releaseEntryIf(chatId: string, isMatch: (entry: Pick<QueueEntry, 'kind' | 'data'>) => boolean): void
  /** Queues `entry`, like `chat.send` in mode `queue`. It is neither a command nor an answer. Idempotent by `id`. */
  addEntry(entry: QueueEntry): 'queued' | 'saved' | 'removed'
  /** Replaces the text and data of a queued message that is at `expectedRevision` with the result of `edit`. */
  editEntry(
    target: { chatId: string; id: string; expectedRevision: number },
    edit: (entry: Partial<QueueEntry>) => Pick<QueueEntry, 'text' | 'data'>,
  ): void
  /** Stops the chat, like the owner's Stop. The owner app shows `reason`. */
  stopChat(chatId: string, reason?: string): void
  /**
   * Records work from the owner other than a message, and clears a Stop. With `isAnswer`, the chat stops waiting for an
   * answer. Throws instead of clearing a Stop that is newer than `expectedStopCount`.
   */
  assignWork(chatId: string, options?: { isAnswer?: boolean; expectedStopCount?: number }): void
  /** Sets whether the next completion calls `RequestCompleted`. An owner message sets it to `true`. */
  setRequestOpen(chatId: string, isOpen: boolean): void
}

export const Queue = service<Queue>('queue@1')
