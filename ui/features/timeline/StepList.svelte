<script lang="ts">
  import { onDestroy, untrack } from 'svelte'
  import { createAction } from '../../core/components/action.svelte.ts'
  import Step from './Step.svelte'
  import { GroupItems } from './step-list.svelte.ts'

  let { chatId, seq, hiddenId }: { chatId: string; seq: number; hiddenId?: string } = $props()
  const items = untrack(() => new GroupItems(chatId, seq))
  const loadOlder = createAction(() => items.loadOlder())
  onDestroy(items.sync.stop)
</script>

{#if items.error}
  <p class="error-message" role="alert">{items.error} <button onclick={items.sync.reload}>Try again</button></p>
{:else if items.initiallyRunningIds}
  <div class="steps">
    {#if items.hasOlder}
      <button class="muted" aria-busy={loadOlder.isPending} onclick={() => loadOlder()}>Show earlier steps</button>
    {/if}
    <ul>
      {#each items.rows as { item, depth } (item.id)}
        {#if item.id !== hiddenId}
          {const isInitiallyOpen = untrack(
            () => item.kind === 'plan' || (item.kind === 'command' && items.initiallyRunningIds!.includes(item.id)),
          )}
          <Step {chatId} {item} {depth} {isInitiallyOpen} />
        {/if}
      {/each}
    </ul>
  </div>
{/if}

<style>
  .steps {
    margin-left: 16px;
    padding-left: 4px;
    border-left: 1px solid var(--line);
  }

  button {
    font-size: 13px;
  }

  ul {
    padding: 0;
    list-style: none;
  }
</style>
