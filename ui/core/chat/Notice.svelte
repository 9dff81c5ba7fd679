<script lang="ts">
  import type { Snippet } from 'svelte'

  /** A warning above the composer. `button` follows the text. */
  let { children, button }: { children: Snippet; button?: Snippet } = $props()
</script>

<aside>
  <span>{@render children()}</span>
  {@render button?.()}
</aside>

<style>
  aside {
    display: flex;
    align-items: center;
    gap: 12px;
    padding: 6px 6px 6px 12px;
    border-radius: 12px;
    background: var(--warn-soft);
    font-size: 13px;
  }

  span {
    flex: 1;
    color: var(--warn);
    overflow-wrap: anywhere;
  }
</style>
