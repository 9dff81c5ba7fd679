<script lang="ts">
  import type { GoalRevision } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import Markdown from '../../core/markdown/Markdown.svelte'
  import HistoryDialog from '../../core/components/HistoryDialog.svelte'
  import type { DialogProps } from '../../core/components/dialogs.ts'
  import { formatDateTime } from '../../core/components/time.svelte.ts'
  import { act } from '../../core/service/transport.svelte.ts'

  const AUTHOR_LABELS = { owner: 'you', agent: 'the agent', budget: 'Backchannel' }
  const STATUS_CHANGE_LABELS = {
    none: 'Cleared',
    paused: 'Paused',
    active: 'Started',
    blocked: 'Blocked',
    completed: 'Completed',
  }

  let { chat, close }: { chat: OpenChat } & DialogProps = $props()
</script>

<HistoryDialog
  title="Goal history"
  itemsLabel="revisions"
  reloadKey={chat.details.goal?.revision}
  loadPage={async (before) => (await act('goal.history', { chatId: chat.id, before })).revisions}
  getSeq={({ revision }: GoalRevision) => revision}
  {close}
>
  {#snippet children(items)}
    {#each items ?? [] as { revision, at, by, status, markdown, note } (revision)}
      <section class="card">
        <div class="small">
          <strong>{markdown ? 'Written' : STATUS_CHANGE_LABELS[status]} by {AUTHOR_LABELS[by]}</strong>
          <span class="muted">· revision {revision} · {formatDateTime(at)}</span>
        </div>
        {#if markdown ?? note}<Markdown text={markdown ?? note ?? ''} />{/if}
      </section>
    {/each}
  {/snippet}
</HistoryDialog>
