import type { ChatChange, ChatSummary, KnownDetails, Message, QueuePreview } from '../../../plugins/contracts/index.ts'
import { getUploads, type Uploads } from '../attachments/uploads.svelte.ts'
import { getDraft, type Draft } from '../composer/draft.svelte.ts'
import type { ComposerHandle } from '../composer/modes.ts'
import { outbox } from '../composer/outbox.svelte.ts'
import { syncSnapshot } from '../service/snapshot-sync.ts'
import { act } from '../service/transport.svelte.ts'
import { onEvent } from '../service/event-bus.ts'
import { MessageWindow } from '../transcript/window.svelte.ts'

/** The reactive state of the displayed chat. */
export class OpenChat {
  summary = $state.raw<ChatSummary>()
  queue = $state.raw<QueuePreview[]>([])
  details = $state.raw<Partial<KnownDetails>>({})
  /** The error message if the chat failed to load or was deleted. */
  error = $state<string>()
  /** Whether `error` is permanent. */
  isGone = $state(false)
  /** Undefined while no composer is mounted. */
  composer = $state.raw<ComposerHandle>()
  readonly id: string
  readonly window: MessageWindow
  readonly draft: Draft
  readonly uploads: Uploads
  readonly loaded: Promise<void>
  readonly dispose: () => void

  constructor(id: string) {
    this.id = id
    this.draft = getDraft(id)
    this.uploads = getUploads(id)
    this.window = new MessageWindow((before, limit) => act('chat.messages', { chatId: id, before, limit }))
    const sync = syncSnapshot({
      event: 'chat.changed',
      topic: `chat:${id}`,
      load: () => act('chat.view', { chatId: id }),
      onSnapshot: ({ chat, queue, messages, details }) => {
        this.details = details
        this.error = undefined
        this.#applyUpdate(chat, messages, queue)
        void this.window.reset(messages)
      },
      onEvent: ({ chat, messages, receipts, queue, details }: ChatChange) => {
        this.details = details ?? this.details
        this.#applyUpdate(chat, messages, queue)
        this.window.append(messages)
        this.window.setReceipts(receipts)
      },
      onError: (error) => {
        if (error.isTemporary) this.error = error.message
        else this.#markUnavailable(error.message)
      },
    })
    this.loaded = sync.loaded
    // Do not navigate on deletion: further keystrokes would go to another chat's composer.
    const unsubscribe = onEvent('chat.deleted', ({ chatId }) => {
      if (chatId === id) this.#markUnavailable('This chat has been deleted.')
    })
    this.dispose = () => {
      sync.stop()
      unsubscribe()
    }
  }

  #markUnavailable(error: string): void {
    this.summary = undefined
    this.isGone = true
    this.error = error
  }

  #applyUpdate(summary: ChatSummary, messages: Message[], queue: QueuePreview[] | undefined): void {
    this.summary = summary
    this.queue = queue ?? this.queue
    outbox.discardReceived([...messages, ...(queue ?? [])])
  }
}

export const openChat = (chatId: string): OpenChat => new OpenChat(chatId)
