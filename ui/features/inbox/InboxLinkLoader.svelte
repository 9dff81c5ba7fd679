<script lang="ts">
  import { chatList } from '../../core/chats/list.svelte.ts'
  import { firstPaint } from '../../core/components/first-paint.svelte.ts'
  import LoadError from '../../core/components/LoadError.svelte'
</script>

{#if chatList.hasSeveralChats}
  <!-- Reserves the link's height, so that the list keeps its scroll position while the link loads. -->
  <div>
    {#if firstPaint.isDone}
      {#await import('./InboxLink.svelte') then { default: InboxLink }}
        <InboxLink />
      {:catch}
        <LoadError isPage={false} />
      {/await}
    {/if}
  </div>
{/if}

<style>
  div {
    display: grid;
    min-height: var(--target);
  }
</style>
