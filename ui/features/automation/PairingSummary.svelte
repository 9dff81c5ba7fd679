<script lang="ts">
  import { EFFECTIVE_TIMES } from '../../core/chat/effective-times.ts'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { showModelDialog, showPairingDialog } from './dialogs.ts'
  import { describePairingState } from './pairing-labels.ts'

  let { chat }: { chat: OpenChat } = $props()
  const { session, pairing, terminal } = $derived(chat.details)
</script>

{#if session}
  <div class="card small pairing">
    <span>
      {[
        session.title,
        pairing?.model ?? 'its default model',
        pairing?.effort,
        session.accessLevels.find(({ id }) => id === session.access)?.title,
      ]
        .filter(Boolean)
        .join(' · ')}{terminal?.isOpen ? `, ${EFFECTIVE_TIMES.after_terminal}` : ''}
    </span>
    <button class="outlined" onclick={() => showModelDialog(chat)}>Model and access</button>
  </div>
{/if}
<div class="card small pairing">
  <span>{describePairingState(pairing)}</span>
  <button class="outlined" onclick={() => showPairingDialog(chat)}>Pairing</button>
</div>

<style>
  .pairing {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: 12px;
  }
</style>
