<script lang="ts">
  import type { Snippet } from 'svelte'
  import type { UiSlot } from '../../../plugins/contracts/index.ts'

  const INLINE_SLOTS: UiSlot[] = ['chatHeader', 'chatStatus', 'chatMenu', 'chatRow', 'composerTools', 'messageActions']

  /** Replaces a slot item that has failed, with `fallback` if there is one. */
  let { slotName, title, error, fallback }: { slotName: UiSlot; title: string; error: unknown; fallback?: Snippet } =
    $props()
  const errorMessage = $derived(`${title} failed: ${error instanceof Error ? error.message : String(error)}`)
</script>

{#if fallback}
  {@render fallback()}
{:else}
  <p class={['error-message', { 'one-line': INLINE_SLOTS.includes(slotName) }]} role="alert" title={errorMessage}>
    {errorMessage}
  </p>
{/if}

<style>
  .one-line {
    max-width: 160px;
  }
</style>
