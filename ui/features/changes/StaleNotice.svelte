<script lang="ts">
  import Notice from '../../core/chat/Notice.svelte'
  import type { ChangeSet } from './change-set.svelte.ts'

  let { changes }: { changes: ChangeSet } = $props()
</script>

{#if changes.isStale}
  <div role="status">
    <Notice>
      Files changed after you looked.
      {#snippet button()}<button class="outlined" onclick={() => changes.showLatest()}>
          Show the changes
        </button>{/snippet}
    </Notice>
  </div>
{/if}

<style>
  div {
    padding: 8px;
  }
</style>
