<script lang="ts">
  import type { ChangeList, ListedFile, ReviewComment } from '../../../plugins/contracts/index.ts'
  import FileLabel from './FileLabel.svelte'
  import type { OpenedFiles } from './opened-files.ts'
  import VirtualList from './VirtualList.svelte'

  const ROW_HEIGHT_PX = 48

  interface Props {
    list: ChangeList
    openedFiles: OpenedFiles
    comments: ReviewComment[]
    selectedIndex: number
    onselect: (path: string) => void
  }

  let { list, openedFiles, comments, selectedIndex, onselect }: Props = $props()
  let virtualList = $state<VirtualList<ListedFile>>()
  const commentsByPath = $derived(Map.groupBy(comments, ({ path }) => path))

  $effect(() => {
    if (selectedIndex >= 0) virtualList?.scrollToIndex(selectedIndex, 'auto')
  })
</script>

<nav aria-label="Changed files" style:--row-height="{ROW_HEIGHT_PX}px">
  <VirtualList label="Files" items={list.files} estimatedHeightPx={ROW_HEIGHT_PX}>
    {#snippet children(file, index)}
      <button aria-current={index === selectedIndex} onclick={() => onselect(file.path)}>
        <FileLabel
          {file}
          hasChangedSinceOpened={openedFiles.hasChanged(file)}
          commentCount={commentsByPath.get(file.path)?.length}
        />
      </button>
    {/snippet}
  </VirtualList>
</nav>

<style>
  nav {
    flex: 1;
    min-height: 0;
  }

  button {
    display: flex;
    gap: 10px;
    width: 100%;
    height: var(--row-height);
    padding: 0 14px;
    border-radius: 0;
    font-weight: 400;
  }

  [aria-current='true'] {
    background: var(--accent-soft);
  }
</style>
