<script lang="ts">
  import type { Message } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { timelineLoader } from './loader.svelte.ts'

  let { chat, message }: { chat: OpenChat; message?: Message } = $props()
  const seq = $derived(message?.seq ?? 0)
  const { current } = $derived(timelineLoader)
</script>

{#if current?.timeline.chat === chat && current.timeline.isLoaded}
  <current.Section timeline={current.timeline} {seq} />
{:else if chat.details.timeline?.groupSeqs.includes(seq)}
  <!-- Reserves the height of a collapsed group. -->
  <div data-lists-calls style:height="var(--target)"></div>
{/if}
