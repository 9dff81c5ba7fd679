<script lang="ts">
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'

  let { chat }: { chat: OpenChat } = $props()
</script>

<!-- A terminal has its own permission mode, which is unknown here. -->
{#if chat.details.session && !chat.details.terminal?.isOpen}
  {#await import('./controls.ts') then { AccessButton }}
    <AccessButton {chat} session={chat.details.session} />
  {:catch}
    <!-- DraftSlot shows the error. -->
  {/await}
{/if}
