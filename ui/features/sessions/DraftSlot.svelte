<script lang="ts">
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import LoadError from '../../core/components/LoadError.svelte'

  let { chat }: { chat: OpenChat } = $props()
</script>

{#if chat.details.session}
  {#await import('./controls.ts') then { DraftControls }}
    <DraftControls {chat} session={chat.details.session} />
  {:catch}
    <LoadError isPage={false} />
  {/await}
{/if}
