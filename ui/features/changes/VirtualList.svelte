<script lang="ts" generics="Item">
  import {
    elementScroll,
    observeElementOffset,
    observeElementRect,
    Virtualizer,
    type VirtualItem,
  } from '@tanstack/virtual-core'
  import { onMount, untrack, type Snippet } from 'svelte'

  const OVERSCAN_ROW_COUNT = 12

  interface Props {
    label: string
    items: Item[]
    /** The assumed height of a row until it has been rendered. */
    estimatedHeightPx: number
    children: Snippet<[item: Item, index: number]>
  }

  /** A scrolling list that fills its parent, and renders only the rows near the viewport. */
  let { label, items, estimatedHeightPx, children }: Props = $props()
  let scroller: HTMLElement
  let rows = $state.raw<VirtualItem[]>([])
  let totalHeightPx = $state(0)

  // The framework-free core, because the Svelte components of list libraries add runtime code to the app's first load.
  const virtualizer = new Virtualizer<HTMLElement, HTMLElement>({
    count: 0,
    overscan: OVERSCAN_ROW_COUNT,
    estimateSize: () => estimatedHeightPx,
    getScrollElement: () => scroller,
    scrollToFn: elementScroll,
    observeElementRect,
    observeElementOffset,
    onChange: updateRows,
  })

  function updateRows(): void {
    rows = virtualizer.getVirtualItems()
    totalHeightPx = virtualizer.getTotalSize()
  }

  function measureRow(row: HTMLElement): () => void {
    untrack(() => virtualizer.measureElement(row))
    return () => virtualizer.measureElement(null)
  }

  /** `auto` scrolls only if the row is out of view. */
  export function scrollToIndex(index: number, align: 'auto' | 'center'): void {
    untrack(() => virtualizer.scrollToIndex(index, { align }))
  }

  onMount(() => virtualizer._didMount())
  $effect(() => {
    virtualizer.setOptions({ ...virtualizer.options, count: items.length })
    untrack(() => {
      virtualizer._willUpdate()
      updateRows()
    })
  })
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (a region that scrolls must be reachable by keyboard) -->
<div class="scroller" role="group" aria-label={label} tabindex="0" bind:this={scroller}>
  <div class="rows" style:height="{totalHeightPx}px">
    {#each rows.filter(({ index }) => index < items.length) as { index, start } (index)}
      <div data-index={index} style:top="{start}px" {@attach measureRow}>{@render children(items[index]!, index)}</div>
    {/each}
  </div>
</div>

<style>
  .scroller {
    height: 100%;
    overflow-y: auto;
    overflow-anchor: none;
    overscroll-behavior: contain;
    contain: strict;
  }

  .rows {
    position: relative;
  }

  [data-index] {
    position: absolute;
    width: 100%;
  }
</style>
