<script lang="ts">
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import LoadError from '../../core/components/LoadError.svelte'

  let { chat }: { chat: OpenChat } = $props()
</script>

{#if chat.details.approvals}
  {#await import('./ApprovalQueue.svelte') then { default: ApprovalQueue }}
    <ApprovalQueue {chat} />
  {:catch}
    <LoadError isPage={false} />
  {/await}
{/if}
