<script lang="ts">
  import type { WakeRecord } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import HistoryDialog from '../../core/components/HistoryDialog.svelte'
  import type { DialogProps } from '../../core/components/dialogs.ts'
  import { formatDateTime, formatDuration } from '../../core/components/time.svelte.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import { formatWakeOutcome } from '../../../plugins/lib/wake-outcome.ts'
  import { formatWakeCause } from './labels.ts'

  let { chat, close }: { chat: OpenChat } & DialogProps = $props()

  function formatResponseTime({ state, purpose, at, answeredAt }: WakeRecord): string {
    if (answeredAt) return ` · answered after ${formatDuration(Math.max(1, answeredAt - at))}`
    return purpose !== 'pairing' && (state === 'accepted' || state === 'uncertain') ? ' · no answer' : ''
  }
</script>

<HistoryDialog
  title="Wake history"
  itemsLabel="wakes"
  reloadKey={chat.details.wake?.phase}
  loadPage={async (before) => (await act('wake.history', { chatId: chat.id, before })).wakes}
  getSeq={({ number }: WakeRecord) => number}
  {close}
>
  {#snippet children(items)}
    <p class="muted small">{chat.details.wake?.text}</p>
    {#each items ?? [] as wake (wake.number)}
      <section class="card small">
        <strong class={wake.state}>{formatWakeOutcome(wake)}</strong>
        <span class="muted">· {formatDateTime(wake.at)}{formatResponseTime(wake)}</span>
        <div>{formatWakeCause(wake)}</div>
        {#if wake.message}<div class="muted">{wake.message}</div>{/if}
      </section>
    {:else}
      {#if items}<p class="muted">This chat's agent has not been woken yet.</p>{/if}
    {/each}
  {/snippet}
</HistoryDialog>

<style>
  section {
    overflow-wrap: anywhere;
  }

  .unsent {
    color: var(--bad);
  }

  .uncertain {
    color: var(--warn);
  }
</style>
