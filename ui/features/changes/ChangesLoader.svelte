<script lang="ts">
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'

  let { chat }: { chat: OpenChat } = $props()
</script>

{#if chat.details.changes}
  {#await import('./ChangesButton.svelte') then { default: ChangesButton }}
    <ChangesButton {chat} summary={chat.details.changes} />
  {:catch}
    <!-- The header has no room for an error. -->
  {/await}
{/if}
