import { SvelteMap } from 'svelte/reactivity'
import type { Attachment, ChatSummary, SendMode } from '../../../plugins/contracts/index.ts'
import { getUploads } from '../attachments/uploads.svelte.ts'
import type { OpenChat } from '../chat/open-chat.svelte.ts'
import { readStored, readStoredByPrefix, writeStored } from '../components/local-storage.ts'
import { showToast } from '../components/toasts.svelte.ts'
import type { ActionError } from '../service/client.ts'
import { act } from '../service/transport.svelte.ts'
import { router } from '../shell/router.svelte.ts'
import { getDraft } from './draft.svelte.ts'
import { RecentCounters } from './recent-counters.ts'

const RETRY_DELAY_MS = 1000
/** How long a confirmed message stays displayed while its `chat.changed` event is outstanding. */
const EVENT_GRACE_MS = 3000
const ALREADY_ARRIVED_NOTICE = 'The message had already arrived, so it was not cancelled.'

interface DraftReason {
  outcome: string
  cause: string
}

const CANCELLED: DraftReason = { outcome: 'Your message was not sent.', cause: 'You cancelled it.' }

/** The error codes that return a message to the composer. */
const DRAFT_REASONS: Record<string, DraftReason> = {
  question_closed: { outcome: 'Your answer was not sent.', cause: 'Its question was no longer open.' },
  chat_stopped: { outcome: 'Your message was not sent.', cause: 'The chat was stopped after you sent it.' },
  stale_revision: { outcome: 'Your command was not run.', cause: 'The goal changed after you sent it.' },
  send_cancelled: CANCELLED,
}

interface PendingStop {
  id: string
  chatId: string
  /** The chat's `stopCount` once this Stop is saved, if no other Stop precedes it. */
  stopCount: number
}

/** Persisted in `localStorage`, so its field names must stay compatible with earlier versions. */
export interface OutgoingMessage {
  id: string
  chatId: string
  text: string
  mode: SendMode | 'interrupt'
  /** The entry that the owner was answering, or null if the message is not an answer. */
  replyToSeq: number | null
  attachments?: Attachment[]
  expectedStopCount?: number
  expectedGoalRevision?: number
  /** Whether the pending message is rendered in the queue instead of the transcript. */
  isForQueue: boolean
  at: number
  /** The error message if the service rejected it permanently. */
  refusal?: string
  isConfirmed?: boolean
  /** It is no longer resent, and `chat.cancelSend` has yet to report whether it arrived. */
  isCancelling?: boolean
}

// `crypto.randomUUID` is unavailable over plain HTTP.
export const generateId = (): string =>
  crypto.getRandomValues(new BigUint64Array(2)).reduce((id, part) => id + part.toString(36), '')

const waitForRetry = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, RETRY_DELAY_MS))

/** Unconfirmed messages. Each is persisted and retried with the same `id`, so it is delivered exactly once. */
class Outbox {
  #messages = $state.raw<OutgoingMessage[]>([])
  #isSignedOut = false
  /** The one chat that the widget displays. In the app, the router has the displayed chat. */
  #widgetChatId?: string
  readonly #flushingChatIds = new Set<string>()
  readonly #pendingStops = new SvelteMap<string, PendingStop>()
  readonly #stopCounts = new RecentCounters(EVENT_GRACE_MS)
  readonly #goalRevisions = new RecentCounters(EVENT_GRACE_MS)

  listMessages(chatId: string): OutgoingMessage[] {
    return this.#messages.filter((message) => message.chatId === chatId)
  }

  listAllMessages(): OutgoingMessage[] {
    return this.#messages
  }

  /** Whether an answer to the entry `seq` is being sent. */
  hasAnswer(chatId: string, seq: number | undefined): boolean {
    return (
      seq !== undefined && this.listMessages(chatId).some(({ replyToSeq, refusal }) => replyToSeq === seq && !refusal)
    )
  }

  hasPendingStop(chatId: string): boolean {
    return this.#pendingStops.has(chatId)
  }

  /** Returns the `stopCount` that `chat` shows, or that this client has just caused. */
  getStopCount({ id: chatId, summary }: Pick<OpenChat, 'id' | 'summary'>): number {
    return Math.max(
      this.#stopCounts.getLatest(chatId, summary?.stopCount ?? 0),
      this.#pendingStops.get(chatId)?.stopCount ?? 0,
    )
  }

  /** Binds the message to the Stop count and goal revision that `chat` shows, or that this client has just caused. */
  sendMessage(
    chat: Pick<OpenChat, 'id' | 'summary' | 'details'>,
    content: Pick<OutgoingMessage, 'text' | 'mode' | 'replyToSeq' | 'attachments' | 'isForQueue'>,
  ): void {
    const { id: chatId, details, summary } = chat
    // A command in a chat that has not loaded must not apply to a goal that the owner has not seen.
    const goalRevision = summary ? details.goal?.revision : 0
    const message: OutgoingMessage = {
      ...content,
      chatId,
      id: generateId(),
      at: Math.max(Date.now(), (this.#messages.at(-1)?.at ?? 0) + 1),
      expectedStopCount: this.getStopCount(chat),
      expectedGoalRevision:
        goalRevision === undefined ? undefined : this.#goalRevisions.getLatest(chatId, goalRevision),
    }
    this.#messages = [...this.#messages, message]
    writeStored(`outbox:${message.id}`, message)
    void this.#flushChat(message.chatId)
  }

  /** A Stop is stored and resent as a message is, and precedes every unsent message of its chat. */
  stopChat({ id: chatId, stopCount }: ChatSummary): void {
    if (this.hasPendingStop(chatId)) return
    const stop = { id: generateId(), chatId, stopCount: stopCount + 1 }
    writeStored(`pending-stop:${chatId}`, stop)
    void this.#deliverStop(stop)
  }

  cancelMessage(id: string): void {
    this.#saveMessage(id, { isCancelling: true })
  }

  /** Resends the requests that an earlier page load stored: those of `widgetChatId`, or all if it is omitted. */
  resumeSending(widgetChatId?: string): void {
    this.#widgetChatId = widgetChatId
    this.#messages = readStoredByPrefix<OutgoingMessage>('outbox:').sort((a, b) => a.at - b.at)
    for (const stop of readStoredByPrefix<PendingStop>('pending-stop:')) {
      const isIncluded = widgetChatId === undefined || stop.chatId === widgetChatId
      if (isIncluded && !this.hasPendingStop(stop.chatId)) void this.#deliverStop(stop)
    }
    for (const { chatId } of widgetChatId ? this.listMessages(widgetChatId) : this.#messages)
      void this.#flushChat(chatId)
  }

  /** Applies another tab's change to the stored `key`, such as a cancellation, if it is of a message of this tab. */
  applyStoredChange(key: string): void {
    const message = this.#messages.find(({ id }) => key === `outbox:${id}`)
    if (!message) return
    const storedMessage = readStored<OutgoingMessage>(key)
    if (storedMessage) this.#updateMessage(message.id, storedMessage)
    else this.discardMessage(message.id)
  }

  /** Sends the messages that another tab stored after this page loaded, since that tab may be closed or frozen. */
  adoptStoredMessages(): void {
    const newMessages = readStoredByPrefix<OutgoingMessage>('outbox:').filter(({ id }) => !this.#findMessage(id))
    this.#messages = [...this.#messages, ...newMessages].sort((a, b) => a.at - b.at)
    for (const { chatId } of newMessages) void this.#flushChat(chatId)
  }

  /** Discards the pending messages that are among `received`, the service's transcript and queue entries. */
  discardReceived(received: { id: string }[]): void {
    for (const { id, isCancelling } of this.#messages) {
      if (!received.some((message) => message.id === id)) continue
      if (isCancelling) showToast(ALREADY_ARRIVED_NOTICE)
      this.discardMessage(id)
    }
  }

  discardMessage(id: string): void {
    this.#messages = this.#messages.filter((message) => message.id !== id)
    writeStored(`outbox:${id}`, undefined)
  }

  #updateMessage(id: string, change: Partial<OutgoingMessage>): void {
    this.#messages = this.#messages.map((message) => (message.id === id ? { ...message, ...change } : message))
  }

  /** As `#updateMessage`, and the change also survives a reload. */
  #saveMessage(id: string, change: Partial<OutgoingMessage>): void {
    this.#updateMessage(id, change)
    const message = this.#findMessage(id)
    if (message && !message.isConfirmed) writeStored(`outbox:${id}`, message)
  }

  #findMessage(id: string): OutgoingMessage | undefined {
    return this.#messages.find((message) => message.id === id)
  }

  /** Whether the request stays stored for another attempt. After a 401, that follows the next sign-in. */
  #shouldRetry({ isTemporary, code }: ActionError): boolean {
    this.#isSignedOut = code === 'unauthorized'
    return isTemporary || this.#isSignedOut
  }

  /** Does not wait for a message in flight: if that arrives later, its `expectedStopCount` keeps the chat stopped. */
  async #deliverStop(stop: PendingStop): Promise<void> {
    const { chatId, id, stopCount } = stop
    this.#pendingStops.set(chatId, stop)
    while (!(await this.#postStop(chatId, id))) {
      if (this.#isSignedOut) return
      await waitForRetry()
    }
    this.#stopCounts.setValue(chatId, stopCount)
    this.#pendingStops.delete(chatId)
    writeStored(`pending-stop:${chatId}`, undefined)
    void this.#flushChat(chatId)
  }

  /** Returns false if the request must be retried. */
  async #postStop(chatId: string, id: string): Promise<boolean> {
    try {
      await act('chat.stop', { chatId, id })
    } catch (error) {
      if (this.#shouldRetry(error as ActionError)) return false
      showToast((error as ActionError).message)
    }
    return true
  }

  /** Sends sequentially, to preserve the order of the chat's messages. */
  async #flushChat(chatId: string): Promise<void> {
    if (this.#flushingChatIds.has(chatId)) return
    this.#flushingChatIds.add(chatId)
    while (!this.#isSignedOut && !this.hasPendingStop(chatId)) {
      const message = this.listMessages(chatId).find(({ refusal, isConfirmed }) => !refusal && !isConfirmed)
      if (!message) break
      try {
        await (message.isCancelling ? this.#postCancellation(message) : this.#postMessage(message))
      } catch (thrown) {
        const error = thrown as ActionError
        const draftReason = DRAFT_REASONS[error.code]
        if (this.#shouldRetry(error)) await waitForRetry()
        else if (draftReason) this.#keepAsDraft(message, draftReason)
        // Persist the rejection, or a reload would resend the message unexpectedly.
        else this.#saveMessage(message.id, { refusal: error.message })
      }
    }
    this.#flushingChatIds.delete(chatId)
  }

  async #postMessage(message: OutgoingMessage): Promise<void> {
    const { chatId, id, text, mode, expectedStopCount, expectedGoalRevision } = message
    const { reply, isRefused, goalRevision } = await act('chat.send', {
      chatId,
      id,
      text,
      mode,
      // A message stored by version 0.1.0 has no `replyToSeq`.
      replyToSeq: message.replyToSeq ?? null,
      attachmentIds: message.attachments?.map((file) => file.id),
      expectedStopCount,
      expectedGoalRevision,
    })
    if (goalRevision !== undefined) this.#rebaseCommands(message, goalRevision)
    if (reply && isRefused) return this.#keepAsDraft(message, { outcome: '', cause: reply })
    // A slash command has a reply and creates no transcript entry.
    if (reply) {
      showToast(reply)
      this.discardMessage(id)
      return
    }
    if (this.#findMessage(id)?.isCancelling) showToast(ALREADY_ARRIVED_NOTICE)
    this.#updateMessage(id, { isConfirmed: true, isCancelling: false })
    writeStored(`outbox:${id}`, undefined)
    setTimeout(() => this.discardMessage(id), EVENT_GRACE_MS)
  }

  async #postCancellation(message: OutgoingMessage): Promise<void> {
    const { isCancelled } = await act('chat.cancelSend', { chatId: message.chatId, id: message.id })
    if (isCancelled) return this.#keepAsDraft(message, CANCELLED)
    showToast(ALREADY_ARRIVED_NOTICE)
    this.discardMessage(message.id)
  }

  /** The revision that this client's own `command` produced does not make its subsequent commands stale. */
  #rebaseCommands(command: OutgoingMessage, goalRevision: number): void {
    this.#goalRevisions.setValue(command.chatId, goalRevision)
    for (const { id, expectedGoalRevision } of this.listMessages(command.chatId)) {
      if (expectedGoalRevision === command.expectedGoalRevision)
        this.#saveMessage(id, { expectedGoalRevision: goalRevision })
    }
  }

  /** Moves an unsent message to the composer. If that holds another message, it stays in the transcript. */
  #keepAsDraft(message: OutgoingMessage, { outcome, cause }: DraftReason): void {
    const { chatId, id, text, attachments = [] } = message
    const draft = getDraft(chatId)
    const uploads = getUploads(chatId)
    if (!draft.text.trim() && uploads.items.length === 0) {
      draft.appendText(text, `${outcome} ${cause} It is kept here as a draft.`.trimStart())
      uploads.restore(attachments)
      this.discardMessage(id)
    } else {
      this.#saveMessage(id, { refusal: cause })
    }
    if ((this.#widgetChatId ?? router.chatId) !== chatId) showToast(`${outcome} ${cause} It is kept in its chat.`)
  }
}

export const outbox = new Outbox()
