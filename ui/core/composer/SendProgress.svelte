<script lang="ts">
  import { outbox, type OutgoingMessage } from './outbox.svelte.ts'

  let { message }: { message: OutgoingMessage } = $props()
</script>

{message.isCancelling ? 'Cancelling…' : 'Sending…'}
{#if !message.isCancelling && !message.isConfirmed}
  <button aria-label="Cancel sending" onclick={() => outbox.cancelMessage(message.id)}><u>Cancel</u></button>
{/if}

<style>
  /* The negative margin keeps the line's height, so the layout does not shift when the message is confirmed. */
  button {
    margin-block: calc((18px - var(--target)) / 2);
    padding: 0 6px;
    font-size: inherit;
  }
</style>
