import { untrack } from 'svelte'
import type { UiHost, UiSlot } from '../../../plugins/contracts/index.ts'
import { showToast } from '../components/toasts.svelte.ts'
import { act } from '../service/transport.svelte.ts'
import { listTopics, onEvent } from '../service/event-bus.ts'
import { router } from '../shell/router.svelte.ts'
import type { SlotContext } from '../slots/feature.ts'

/** The service accepts 64 topics from a client. The rest are reserved for the app. */
const MAX_MODULE_TOPIC_COUNT = 56
const MAX_TOPIC_LENGTH = 200

/** A subscription that the service rejects would disconnect the whole app, so only its module must fail. */
function assertCanSubscribe(topic: string): void {
  if (typeof topic !== 'string' || !topic || topic.length > MAX_TOPIC_LENGTH)
    throw new RangeError(`topic must be a string of 1 to ${MAX_TOPIC_LENGTH} characters`)
  const topics = listTopics()
  if (topics.length >= MAX_MODULE_TOPIC_COUNT && !topics.includes(topic))
    throw new RangeError(
      `cannot subscribe to ${topic}: the page has reached the limit of ${MAX_MODULE_TOPIC_COUNT} topics`,
    )
}

export interface HostOptions {
  slot: UiSlot
  context: Partial<SlotContext>
  /** Called with any error that a listener of the module throws. */
  onError(error: unknown): void
  /** Registers a function to call when the module is unmounted. */
  addCleanup(cleanup: () => void): void
}

export function createHost({ slot, context, onError, addCleanup }: HostOptions): UiHost {
  const { chat, message, summary, dialog, days, goalForm, queueEntry, chatForm, deleteForm } = context

  function invokeSafely(callback: () => unknown): void {
    // Reported asynchronously, so that `onError` never changes state inside the caller's effect.
    new Promise((resolve) => resolve(untrack(callback))).catch(onError)
  }

  /** Calls `listener` with the result of `readState` now, and after each change. */
  function watchState<State>(readState: () => State, listener: (state: State) => unknown): void {
    const stopWatching = $effect.root(() => {
      $effect(() => {
        // Cloned, so that a module cannot mutate the app's state.
        const state = structuredClone(readState())
        invokeSafely(() => listener(state))
      })
    })
    addCleanup(stopWatching)
  }

  return {
    slot,
    dialog,
    days,
    goalForm,
    queueEntry,
    chatForm,
    deleteForm,
    row: summary && { chatId: summary.id, watch: (listener) => watchState(() => context.summary!, listener) },
    message: message && structuredClone($state.snapshot(message)),
    inboxItem: context.inboxItem && structuredClone(context.inboxItem),
    act: (name, input = {}) => act(name as never, input as never) as never,
    on(type, listener, options) {
      if (options?.topic !== undefined) assertCanSubscribe(options.topic)
      addCleanup(onEvent(type as never, (data) => invokeSafely(() => listener(data)), options))
    },
    tell: (text) => showToast(text),
    go: (path) => router.go(path),
    chat: chat && {
      id: chat.id,
      get draft() {
        return chat.draft.text
      },
      set draft(text) {
        chat.draft.text = String(text)
      },
      watch: (listener) =>
        watchState(
          () => ({ summary: chat.summary, details: chat.details }),
          ({ summary, details }) => summary && listener(summary, details),
        ),
    },
  }
}
