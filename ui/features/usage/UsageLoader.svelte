<script lang="ts">
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'

  let { chat }: { chat: OpenChat } = $props()
</script>

{#if chat.details.usage}
  {#await import('./UsageButton.svelte') then { default: UsageButton }}
    <UsageButton {chat} usage={chat.details.usage} />
  {:catch}
    <!-- The figure is optional, and the header has no room for an error. -->
  {/await}
{/if}
