<script lang="ts">
  import { createAction } from '../components/action.svelte.ts'
  import { act } from '../service/transport.svelte.ts'
  import Notice from './Notice.svelte'
  import type { OpenChat } from './open-chat.svelte.ts'

  /** Reports the plugins that left this chat with an orphaned hold or a missing detail. */
  let { chat }: { chat: OpenChat } = $props()
  const orphanedHolds = $derived(chat.summary?.holds.filter(({ isOrphaned }) => isOrphaned) ?? [])
  const removeHold = createAction((name: string) => act('chat.liftHold', { chatId: chat.id, name }))
</script>

{#each orphanedHolds as { name, label } (name)}
  <Notice>
    The queue is held by {label}. No running plugin is known to lift this hold.
    {#snippet button()}<button
        class="outlined"
        title="Queued messages may then go to the agent"
        onclick={() => removeHold(name)}
      >
        Lift the hold
      </button>{/snippet}
  </Notice>
{/each}
{#each chat.details.errors ?? [] as { name, message } (name)}
  <p class="small" role="status">The “{name}” details of this chat are not available: {message.slice(0, 300)}</p>
{/each}

<style>
  p {
    padding: 0 12px;
    color: var(--warn);
    overflow-wrap: anywhere;
  }
</style>
