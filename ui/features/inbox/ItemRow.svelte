<script lang="ts">
  import type { ListedInboxItem } from '../../../plugins/contracts/index.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import { formatDateTime, formatDayName, formatTime } from '../../core/components/time.svelte.ts'
  import Markdown from '../../core/markdown/Markdown.svelte'
  import { act } from '../../core/service/transport.svelte.ts'
  import { slots } from '../../core/slots/registry.svelte.ts'
  import SlotOutlet from '../../core/slots/SlotOutlet.svelte'
  import ReplyForm from './ReplyForm.svelte'
  import Row from './Row.svelte'

  let { item, isExpanded }: { item: ListedInboxItem; isExpanded: boolean } = $props()
  let isRequested = $state(false)
  const hasRenderer = $derived(!!item.kind && slots.listItems('inboxItem', item.kind).length > 0)

  const formatUntil = (until: number): string =>
    `until ${formatDayName(until) === 'Today' ? formatTime(until) : formatDateTime(until)}`
  const runButton = createAction(({ action, input }: NonNullable<ListedInboxItem['buttons']>[number]) =>
    act(action as never, { ...input, chatId: item.chat.id } as never),
  )
</script>

{#snippet plainText()}
  {#if item.text && item.reply}
    <Markdown text={item.text} />
  {:else if item.text}
    <p class={{ 'one-line muted': item.state === 'running' }}>{item.text}</p>
  {/if}
{/snippet}

<Row {item} time={item.until ? formatUntil(item.until) : undefined}>
  {#if hasRenderer && (isExpanded || isRequested)}
    <SlotOutlet name="inboxItem" key={item.kind} inboxItem={item} fallback={plainText} />
  {:else}
    {@render plainText()}
    {#if hasRenderer}<div><button class="outlined" onclick={() => (isRequested = true)}>Review</button></div>{/if}
  {/if}
  {#if item.reply}<ReplyForm id={item.id} chat={item.chat} {...item.reply} />{/if}
  {#if item.buttons?.length}
    <div class="buttons">
      {#each item.buttons as button (button.label)}
        <button class="outlined" disabled={runButton.isPending} onclick={() => runButton(button)}>
          {button.label}
        </button>
      {/each}
    </div>
  {/if}
</Row>

<style>
  .buttons {
    display: flex;
    flex-wrap: wrap;
    gap: 6px;
  }
</style>
