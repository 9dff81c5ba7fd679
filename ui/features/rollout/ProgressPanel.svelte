<script lang="ts">
  import type { Report } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import Markdown from '../../core/markdown/Markdown.svelte'
  import HistoryDialog from '../../core/components/HistoryDialog.svelte'
  import type { DialogProps } from '../../core/components/dialogs.ts'
  import { formatTimeAgo } from '../../core/components/time.svelte.ts'
  import { act } from '../../core/service/transport.svelte.ts'

  let { chat, close }: { chat: OpenChat } & DialogProps = $props()
  const latestNumber = $derived(chat.details.rollout?.number)
</script>

<HistoryDialog
  title="Progress"
  itemsLabel="reports"
  reloadKey={latestNumber}
  loadPage={async (before) => (await act('rollout.list', { chatId: chat.id, before })).reports}
  getSeq={({ number }: Report) => number}
  {close}
>
  {#snippet children(items)}
    {#if !latestNumber}
      <p class="muted">No report yet. The agent is reminded to write one during long work, and you can ask it to.</p>
    {/if}
    {#each items ?? [] as { number, at, status, progress, nextSteps } (number)}
      <details class="card" open={number === latestNumber}>
        <summary><strong>{status}</strong> <span class="muted small">· {formatTimeAgo(at)}</span></summary>
        {#each Object.entries({ 'Next steps': nextSteps, 'Done so far': progress }) as [heading, text] (heading)}
          {#if text.trim()}
            <h3 class="muted small">{heading}</h3>
            <Markdown {text} />
          {/if}
        {/each}
      </details>
    {/each}
  {/snippet}
</HistoryDialog>

<style>
  summary {
    overflow-wrap: anywhere;
    cursor: pointer;
  }

  h3 {
    margin-top: 10px;
  }
</style>
