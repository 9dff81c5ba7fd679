<script lang="ts">
  import type { Snippet } from 'svelte'

  /** The buttons at the bottom of a pane. It is hidden if there are none. */
  let { children }: { children: Snippet } = $props()
</script>

<footer>{@render children()}</footer>

<style>
  footer {
    display: flex;
    flex: none;
    align-items: center;
    gap: 8px;
    padding: 8px 12px;
    border-top: 1px solid var(--line);
  }

  footer:not(:has(:global(button))) {
    display: none;
  }

  footer > :global(button:not(.icon)) {
    flex: 1 1 auto;
    white-space: nowrap;
  }
</style>
