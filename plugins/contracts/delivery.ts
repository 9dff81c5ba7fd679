import { query, service } from '../../kernel/index.ts'

/** The pending messages of a chat whose agent is inactive. */
export interface Backlog {
  /** The `seq` of each unacknowledged owner message: in `sent` if a prompt has included it, otherwise in `unsent`. */
  unsent: number[]
  sent: number[]
  /** `loadPromptMessages` would release the first queued message. */
  hasQueued: boolean
  /** `hasQueued`, and that message is a `QueueEntry`, such as a queued goal. */
  hasQueuedEntry: boolean
  lastOwnerSeq: number
  /** The inactivity timeout after which an agent may be woken. */
  inactivityTimeoutMs: number
}

/** The owner messages to include in a prompt. */
export interface PromptMessages {
  messages: {
    seq: number
    text: string
    attachments?: { id: string; name: string }[]
    repeated?: true
    /** The start of the agent's message that this one answers, or `null` if it answers none. */
    replyTo?: string | null
  }[]
  /** The `seq` of each message that exceeded the size limit. */
  omittedSeqs: number[]
}

/** Delivers owner messages in a prompt instead of a tool result. Each write joins the caller's transaction. */
export interface Delivery {
  getBacklog(chatId: string): Backlog
  /** Returns the messages that no prompt has included, or else the first queued message, and marks them delivered. */
  loadPromptMessages(chatId: string, maxCharacters: number): PromptMessages
  /** Records the outcome of the prompt containing `seqs`. If `mayHaveBeenSent` is false, undoes `loadPromptMessages`. */
  recordPromptOutcome(chatId: string, seqs: number[], mayHaveBeenSent: boolean): void
  /** Marks the unacknowledged messages among `seqs` undelivered, so that `loadPromptMessages` returns them again. */
  requeueMessages(chatId: string, seqs: number[]): void
  /** Records that the agent has confirmed the messages `seqs`. */
  acknowledgeMessages(chatId: string, seqs: number[]): void
  /**
   * Records a clean exit of the agent. Acknowledges the messages that a tool result or the latest prompt delivered, and
   * warns the owner of those that the prompt only referenced. Completes the request unless something blocks completion.
   */
  endTurn(chatId: string): void
}

export const Delivery = service<Delivery>('delivery@1')

/** The `status` and `next` of a chat tool result that contains no message. */
export interface AgentNotice {
  status: string
  next: string
}

/**
 * Return a value to reject a completion: immediately or, with `shouldWait`, only if a wait for the owner times out. With
 * `hasEnded`, the agent has exited and receives no result; its request stays open. With `hasDeadline`, the
 * wait will end without the owner, so `maxIdleMinutes` does not tell the agent to end its turn.
 */
export const TurnCompleting = query<
  { chatId: string; hasEnded?: true },
  AgentNotice & { shouldWait: boolean; hasDeadline?: true }
>('chat.turn-completing@1')
/** Called when a chat tool has no message to return. A return value ends a wait, so return each notice only once. */
export const TakeAgentNotice = query<{ chatId: string }, AgentNotice>('chat.take-agent-notice@1')
