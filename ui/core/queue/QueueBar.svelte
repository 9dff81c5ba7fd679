<script lang="ts">
  import { ChevronDown, ListOrdered } from 'lucide'
  import type { ChatSummary } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../chat/open-chat.svelte.ts'
  import { outbox } from '../composer/outbox.svelte.ts'
  import SendProgress from '../composer/SendProgress.svelte'
  import { createAction } from '../components/action.svelte.ts'
  import Bar from '../components/Bar.svelte'
  import { act } from '../service/transport.svelte.ts'
  import { describeQueueStatus } from './status.ts'
  import QueueItem from './QueueItem.svelte'
  import Icon from '../components/Icon.svelte'

  let { chat, summary }: { chat: OpenChat; summary: ChatSummary } = $props()
  let isOpen = $state(true)
  let draggedId: string | undefined

  const outgoingMessages = $derived(
    outbox.listMessages(chat.id).filter(({ isForQueue, refusal }) => isForQueue && !refusal),
  )
  const queuedCount = $derived(chat.queue.length + outgoingMessages.length)

  const unsentCount = $derived(outgoingMessages.filter(({ isConfirmed }) => !isConfirmed).length)
  /** The summary line has no rows, so it reports the messages that the service does not have. */
  const summaryText = $derived(unsentCount > 0 ? `${unsentCount} not sent yet` : describeQueueStatus(summary))
  const moveMessage = createAction(async (id: string | undefined, index: number) => {
    if (id === undefined) return
    const before = chat.queue.filter((message) => message.id !== id)[index]?.id
    await act('queue.move', { chatId: chat.id, id, before })
  })
</script>

{#if queuedCount > 0}
  <Bar label="Queue">
    {#snippet summaryLine()}
      <span class="indicator muted"><Icon icon={ListOrdered} size={14} /></span>
      <span class="one-line">
        <strong>Queued: {queuedCount}</strong> <span class="muted">· {summaryText}</span>
      </span>
    {/snippet}
    {#snippet children(isInSheet)}
      {#if isInSheet}
        <p class="muted small">Queued: {queuedCount} · {describeQueueStatus(summary)}</p>
      {:else}
        <button class="heading" aria-expanded={isOpen} onclick={() => (isOpen = !isOpen)}>
          <span>
            <strong>Queued: {queuedCount}</strong> <span class="muted">· {describeQueueStatus(summary)}</span>
          </span>
          <Icon icon={ChevronDown} />
        </button>
      {/if}
      <ol class={{ sheet: isInSheet }} hidden={!isOpen && !isInSheet}>
        {#each chat.queue as message, index (message.id)}
          <QueueItem
            {chat}
            {message}
            onmoveup={index > 0 ? () => moveMessage(message.id, index - 1) : undefined}
            ondrag={(isDragged) => (draggedId = isDragged ? message.id : undefined)}
            ondrop={() => moveMessage(draggedId, index)}
          />
        {/each}
        {#each outgoingMessages as message (message.id)}
          <li class="muted">
            <span class="one-line">{message.text.slice(0, 200)}</span> <small><SendProgress {message} /></small>
          </li>
        {/each}
      </ol>
    {/snippet}
  </Bar>
{/if}

<style>
  .indicator {
    display: flex;
    flex: none;
  }

  .heading {
    justify-content: space-between;
    width: 100%;
    padding: 4px 12px;
    border-radius: 11px;
    font-size: 13px;
    font-weight: 400;
    text-align: left;
  }

  .heading[aria-expanded='false'] :global(svg) {
    rotate: 180deg;
  }

  ol {
    max-height: 28dvh;
    padding: 0;
    overflow-y: auto;
  }

  /* Fits the editor at its maximum height, with its buttons. */
  ol:not(.sheet):has(:global(textarea)) {
    max-height: calc(35dvh + var(--target) + 24px);
  }

  ol :global(li) {
    display: flex;
    align-items: center;
    min-height: calc(var(--target) + 5px);
    padding: 2px 4px 2px 12px;
    border-top: 1px solid var(--line);
  }

  ol.sheet {
    max-height: none;
    margin: 0 -12px;
    overflow-y: visible;
  }

  small {
    flex: none;
    margin: 0 8px 0 auto;
  }
</style>
