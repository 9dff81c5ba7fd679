<script lang="ts">
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import LoadError from '../../core/components/LoadError.svelte'

  let { chat }: { chat: OpenChat } = $props()
</script>

{#if chat.details.subscription}
  {#await import('./SubscriptionBar.svelte') then { default: SubscriptionBar }}
    <SubscriptionBar {chat} expiresAt={chat.details.subscription.expiresAt} />
  {:catch}
    <LoadError isPage={false} />
  {/await}
{/if}
