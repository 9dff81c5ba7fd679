<script lang="ts">
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { formatCountdown } from '../../core/components/time.svelte.ts'

  let { chat }: { chat: OpenChat } = $props()
  const sleep = $derived(chat.details.goal?.sleep)
</script>

<!-- The Waking bar shows the sleep of a paired chat. -->
{#if sleep && chat.details.wake?.deferredBy !== 'goal-sleep'}
  <div class="small one-line muted" title={sleep.reason}>
    Sleeping for <time>{formatCountdown(sleep.until)}</time>: {sleep.reason}
  </div>
{/if}
