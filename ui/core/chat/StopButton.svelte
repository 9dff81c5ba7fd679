<script lang="ts">
  import { Square } from 'lucide'
  import type { ChatSummary } from '../../../plugins/contracts/index.ts'
  import { outbox } from '../composer/outbox.svelte.ts'
  import Icon from '../components/Icon.svelte'

  let { summary }: { summary: ChatSummary } = $props()
  const isPending = $derived(outbox.hasPendingStop(summary.id))
</script>

{#if !summary.stopped && (isPending || summary.activity !== 'idle' || summary.listening || summary.hasBackgroundWork)}
  <button
    class="outlined"
    title="Tell the agent to stop, and hold the queue"
    aria-busy={isPending}
    onclick={() => outbox.stopChat(summary)}
  >
    <Icon icon={Square} size={11} />
    {isPending ? 'Stopping…' : 'Stop'}
  </button>
{/if}
