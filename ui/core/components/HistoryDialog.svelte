<script lang="ts" generics="Item">
  import { untrack, type Snippet } from 'svelte'
  import Dialog from './Dialog.svelte'
  import type { DialogProps } from './dialogs.ts'
  import { PagedList } from './paged-list.svelte.ts'

  /** A dialog with a paginated list, newest first. */
  interface Props extends DialogProps {
    title: string
    /** The plural noun in "Show earlier …". */
    itemsLabel: string
    /** The latest page is loaded whenever this changes to a truthy value. */
    reloadKey: unknown
    loadPage: (before?: number) => Promise<Item[]>
    getSeq: (item: Item) => number
    /** `items` is undefined until the first page has loaded. */
    children: Snippet<[items: Item[] | undefined]>
  }

  let { title, itemsLabel, reloadKey, loadPage, getSeq, close, children }: Props = $props()
  const list = untrack(() => new PagedList(loadPage, getSeq))
  // Derived, so that the effect runs only when the value changes.
  const currentKey = $derived(reloadKey)
  $effect(() => void (currentKey && list.loadLatest()))
</script>

<Dialog {title} {close} errorMessage={list.error}>
  {@render children(list.items)}
  {#if list.hasOlder}<button class="outlined" onclick={list.loadOlder}>Show earlier {itemsLabel}</button>{/if}
</Dialog>
