<script lang="ts">
  import { untrack } from 'svelte'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { firstPaint } from '../../core/components/first-paint.svelte.ts'
  import { timelineLoader } from './loader.svelte.ts'

  /** Renders nothing. It is in two slots, because a phone shows either the sidebar or a chat. */
  let { chat }: { chat?: OpenChat } = $props()
  untrack(() => chat && timelineLoader.watchChat(chat))
  $effect(() => {
    if (firstPaint.isDone) untrack(() => timelineLoader.syncActivity())
  })
</script>
