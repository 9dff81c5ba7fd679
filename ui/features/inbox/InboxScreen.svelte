<script lang="ts">
  import type { Snippet } from 'svelte'
  import { SECTION_TITLES } from '../../../plugins/lib/inbox-text.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import ScreenHeader from '../../core/components/ScreenHeader.svelte'
  import UnsentList from '../../core/offline/UnsentList.svelte'
  import { act, connection } from '../../core/service/transport.svelte.ts'
  import CompletionRow from './CompletionRow.svelte'
  import ItemRow from './ItemRow.svelte'
  import { InboxListing } from './listing.svelte.ts'
  import { createSeenReporter } from './seen-reporter.ts'
  import { guardShiftedRows } from './shift-guard.ts'

  /** A card may hold a long diff, so those of later rows load on request. */
  const EXPANDED_ROW_COUNT = 5
  const FIRST_FRAME_ROW_COUNT = 6

  const listing = new InboxListing()
  /** The first frame has only as many rows as fill a screen, so that it paints sooner. */
  let isFirstFrame = $state(true)
  $effect(() => {
    if (listing.sections) requestAnimationFrame(() => setTimeout(() => (isFirstFrame = false)))
  })
  const reportWhenSeen = createSeenReporter()
  const clearFinished = createAction((throughId: number) => act('inbox.clear', { throughId }))

  const listRenderedRows = <Row,>(rows: Row[], precedingCount: number): Row[] =>
    isFirstFrame ? rows.slice(0, Math.max(0, FIRST_FRAME_ROW_COUNT - precedingCount)) : rows
</script>

{#snippet section(name: keyof typeof SECTION_TITLES, rows: Snippet)}
  {const { items, totalCount } = $derived(listing.sections![name])}
  {const newestId = $derived(name === 'finished' ? listing.sections!.finished.items[0]?.id : undefined)}
  {#if totalCount > 0}
    <section aria-label={SECTION_TITLES[name]}>
      <header>
        <h2>{SECTION_TITLES[name]} <span class="muted">{totalCount}</span></h2>
        {#if newestId}<button class="muted" onclick={() => clearFinished(newestId!)}>Clear</button>{/if}
      </header>
      <ul>{@render rows()}</ul>
      {#if totalCount > items.length && listing.canShowMore}
        <button class="muted" onclick={listing.showMore}>Show more</button>
      {:else if totalCount > items.length}
        <p class="muted small">{totalCount - items.length} more are in the chat list.</p>
      {/if}
    </section>
  {:else if name === 'needsOwner'}
    <p class="muted empty">Nothing needs you. Approvals, questions and failures from all chats appear here.</p>
  {/if}
{/snippet}

<ScreenHeader><h1>Inbox</h1></ScreenHeader>
<div class="page">
  {#if connection.isLost}
    <div class="column"><UnsentList /></div>
  {:else if listing.errorMessage}
    <p class="column card error-message" role="alert">
      The inbox did not load. {listing.errorMessage}
      <button class="outlined" onclick={listing.reload}>Try again</button>
    </p>
  {/if}
  {#if listing.sections}
    {const { needsOwner, running, finished } = $derived(listing.sections)}
    {#snippet needsOwnerRows()}
      {#each listRenderedRows(needsOwner.items, 0) as item, index (item.id)}
        <ItemRow {item} isExpanded={index < EXPANDED_ROW_COUNT} />
      {/each}
    {/snippet}
    {#snippet runningRows()}
      {#each listRenderedRows(running.items, needsOwner.items.length) as item (item.id)}<ItemRow
          {item}
          isExpanded={false}
        />{/each}
    {/snippet}
    {#snippet finishedRows()}
      {#each listRenderedRows(finished.items, needsOwner.items.length + running.items.length) as completion (completion.id)}<CompletionRow
          {completion}
          {reportWhenSeen}
        />{/each}
    {/snippet}
    <div class="column sections" {@attach guardShiftedRows}>
      {@render section('needsOwner', needsOwnerRows)}
      {@render section('running', runningRows)}
      {@render section('finished', finishedRows)}
    </div>
  {/if}
</div>

<style>
  .page {
    padding-top: 4px;
  }

  .sections {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 12px;
  }

  header {
    display: flex;
    align-items: center;
    justify-content: space-between;
    min-height: 44px;
    border-bottom: 1px solid var(--line);
  }

  h2 {
    font-size: 14px;
    font-weight: 600;
  }

  ul {
    padding: 0;
    list-style: none;
  }

  .empty {
    padding-block: 16px 4px;
  }
</style>
