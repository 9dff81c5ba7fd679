import { SvelteMap } from 'svelte/reactivity'
import type { TimelineChange, TimelineGroup, TimelineHeader, TimelineRecord } from '../../../plugins/contracts/index.ts'
import { applyContentChange } from '../../../plugins/lib/bounded-output.ts'
import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
import { act } from '../../core/service/transport.svelte.ts'
import { syncRevisions } from './revision-sync.ts'

/** `timeline.view` covers this many entries. A load includes `MARGIN_ENTRY_COUNT` before the transcript's window. */
const VIEW_ENTRY_COUNT = 500
const MARGIN_ENTRY_COUNT = 150
/** How long a removed text stays displayed if its transcript entry does not arrive. */
const REPLY_TIMEOUT_MS = 1000

/** The groups around the displayed entries of a chat, and the text that its agent is streaming. */
export class ChatTimeline {
  readonly chat: OpenChat
  readonly groups = new SvelteMap<number, TimelineGroup>()
  runningStep = $state.raw<TimelineHeader>()
  isLoaded = $state(false)
  #text = $state.raw<TimelineRecord>()
  /** The last entry at the time when `#text` ended or was removed. */
  #textEndSeq = $state(0)
  #isTextRemoved = $state(false)
  #fromSeq = 0

  /** The latest text, until an entry follows its end. It is displayed as a bubble, and not in its group. */
  readonly #currentText = $derived.by(() =>
    this.#text?.status === 'running' || this.#textEndSeq >= this.chat.window.lastSeq ? this.#text : undefined,
  )

  /** The reply and the removal of its text are separate events, which may arrive in either order. */
  readonly #isTextInTranscript = $derived.by(() => {
    const text = this.#text
    const reply = this.chat.window.messages.findLast(({ role }) => role === 'agent')
    if (!text || !reply || reply.seq <= text.seq) return false
    const output = text.output?.trim() ?? ''
    // The reply may also precede the last deltas of its text.
    return text.status === 'running' || this.#isTextRemoved
      ? reply.text.trim().startsWith(output)
      : reply.text.trim() === output
  })

  readonly bubbleText = $derived(this.#isTextInTranscript ? undefined : this.#currentText?.output?.trim())

  /** The text item that its group counts but does not show. */
  readonly hiddenText = $derived(
    !this.#isTextRemoved && (this.#currentText || this.#isTextInTranscript) ? this.#text : undefined,
  )

  constructor(chat: OpenChat, signal: AbortSignal) {
    this.chat = chat
    const sync = syncRevisions({
      event: 'timeline.changed',
      topic: `chat:${chat.id}`,
      load: () => {
        this.#fromSeq = Math.max(0, chat.window.firstSeq - MARGIN_ENTRY_COUNT)
        return act('timeline.view', { chatId: chat.id, fromSeq: this.#fromSeq })
      },
      onSnapshot: ({ groups, runningStep, latestText }) => {
        this.groups.clear()
        for (const group of groups) this.groups.set(group.seq, group)
        this.runningStep = runningStep
        this.#setText(latestText)
        this.isLoaded = true
      },
      onEvent: (change) => this.#applyChange(change),
    })
    const stopWatchingWindow = $effect.root(() => {
      $effect(() => {
        const { firstSeq, lastSeq } = chat.window
        if (firstSeq <= this.#fromSeq || lastSeq >= this.#fromSeq + VIEW_ENTRY_COUNT) void sync.reload()
      })
    })
    signal.addEventListener('abort', () => {
      sync.stop()
      stopWatchingWindow()
    })
  }

  #setText(text: TimelineRecord | undefined): void {
    this.#text = text
    this.#textEndSeq = text?.seq ?? 0
    this.#isTextRemoved = false
  }

  #applyChange({ items, removedIds, groups, runningStep, contents }: TimelineChange): void {
    for (const group of groups) this.groups.set(group.seq, group)
    this.runningStep = runningStep
    if (this.#text && removedIds.includes(this.#text.id)) this.#removeText(this.#text)
    for (const item of items) if (item.kind === 'text' && !item.parentId) this.#applyTextHeader(item)
    for (const content of contents)
      if (content.id === this.#text?.id) this.#text = applyContentChange(this.#text, content)
  }

  #applyTextHeader(header: TimelineHeader): void {
    const text = this.#text
    if (header.id === text?.id && !this.#isTextRemoved) this.#updateText(text, header)
    else if (header.position >= (text?.position ?? 0)) this.#setText(header)
  }

  #updateText(text: TimelineRecord, fields: Partial<TimelineHeader>): void {
    if (text.status === 'running') this.#textEndSeq = this.chat.summary?.lastSeq ?? 0
    this.#text = { ...text, ...fields }
  }

  #removeText(text: TimelineRecord): void {
    this.#updateText(text, { status: 'completed' })
    this.#isTextRemoved = true
    const removedText = this.#text
    setTimeout(() => {
      if (this.#text === removedText) this.#textEndSeq = -1
    }, REPLY_TIMEOUT_MS)
  }
}
