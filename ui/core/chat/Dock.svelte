<script lang="ts">
  import type { Snippet } from 'svelte'

  /** The composer, with bars above it. */
  let { children, composer }: { children: Snippet; composer: Snippet } = $props()
</script>

<div class="dock column">
  <div class="bars">{@render children()}</div>
  {@render composer()}
</div>

<style>
  .dock {
    display: flex;
    flex-direction: column;
    max-height: 70%;
    padding: 0 12px max(12px, env(safe-area-inset-bottom));
  }

  /* The bars shrink first in a short viewport, so that the composer and part of the transcript stay visible. */
  .bars {
    display: flex;
    flex-direction: column;
    overflow-y: auto;
  }

  .bars > :global(*) {
    margin-bottom: 6px;
  }

  /* Beside a card, the last two one-line bars share a row. The container stays a column, in which the card can shrink. */
  .bars:has(> :global([data-dock-card])) > :global(:nth-last-child(2 of [data-one-line]):has(+ [data-one-line])) {
    width: calc(50% - 3px);
    margin-bottom: calc(-1 * var(--target));

    & + :global(*) {
      align-self: end;
      width: calc(50% - 3px);
    }
  }
</style>
