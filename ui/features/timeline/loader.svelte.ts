// With the two slot components, this is the only part of the feature that is in the app's first load.
import type { Component } from 'svelte'
import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
import { activityLabels } from '../../core/chats/status.ts'
import { onEvent } from '../../core/service/event-bus.ts'
import { syncSnapshot } from '../../core/service/snapshot-sync.ts'
import { act } from '../../core/service/transport.svelte.ts'
import type { ChatTimeline } from './chat-timeline.svelte.ts'

class TimelineLoader {
  /** The displayed chat's timeline and the component that renders it, once their code has loaded. */
  current = $state.raw<{ timeline: ChatTimeline; Section: Component<{ timeline: ChatTimeline; seq: number }> }>()
  #isSyncingActivity = false

  /** Keeps `activityLabels` current from the first call on. */
  syncActivity(): void {
    if (this.#isSyncingActivity) return
    this.#isSyncingActivity = true
    syncSnapshot({
      event: 'timeline.activityChanged',
      topic: 'chats',
      load: () => act('timeline.listActivity', {}),
      onSnapshot({ chats }) {
        activityLabels.clear()
        for (const { chatId, label } of chats) activityLabels.set(chatId, label)
      },
      // Between two steps, the row must not switch back to the message preview.
      onEvent: ({ chatId, label = 'Working' }) => activityLabels.set(chatId, label),
    })
  }

  /** Loads the timeline of `chat` once it has items or a live session. Call it during a component's initialization. */
  watchChat(chat: OpenChat): void {
    let hasChanged = $state(false)
    const isNeeded = $derived(hasChanged || !!chat.details.timeline || !!chat.details.session)
    $effect(() => onEvent('timeline.changed', () => (hasChanged = true), { topic: `chat:${chat.id}` }))
    $effect(() => {
      if (!isNeeded) return
      const controller = new AbortController()
      import('./TimelineSection.svelte').then(({ default: Section, ChatTimeline }) => {
        if (!controller.signal.aborted) this.current = { timeline: new ChatTimeline(chat, controller.signal), Section }
      }, console.error)
      return () => {
        controller.abort()
        if (this.current?.timeline.chat === chat) this.current = undefined
      }
    })
  }
}

export const timelineLoader = new TimelineLoader()
