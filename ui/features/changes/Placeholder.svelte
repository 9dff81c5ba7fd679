<script lang="ts">
  import type { Snippet } from 'svelte'
  import Spinner from '../../core/components/Spinner.svelte'

  /** Fills a pane that has no content, with a spinner if there are no `children`. */
  let { children }: { children?: Snippet } = $props()
</script>

<div class="muted" role="status">
  {#if children}{@render children()}{:else}<Spinner size={18} /><span class="visually-hidden">Loading</span>{/if}
</div>

<style>
  div {
    display: grid;
    flex: 1;
    place-content: safe center;
    justify-items: center;
    gap: 12px;
    padding: 24px;
    overflow-y: auto;
    overflow-wrap: anywhere;
    text-align: center;
  }
</style>
