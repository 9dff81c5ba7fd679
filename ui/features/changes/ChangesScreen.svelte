<script lang="ts">
  import { RefreshCw } from 'lucide'
  import { untrack } from 'svelte'
  import { MediaQuery } from 'svelte/reactivity'
  import type { ListedFile } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import type { DialogProps } from '../../core/components/dialogs.ts'
  import Icon from '../../core/components/Icon.svelte'
  import { formatCount } from '../../core/components/amounts.ts'
  import { ChangeSet } from './change-set.svelte.ts'
  import ChangeOverview from './ChangeOverview.svelte'
  import CommentsButton from './CommentsButton.svelte'
  import FileDiff from './FileDiff.svelte'
  import FileHeader from './FileHeader.svelte'
  import FileStepper from './FileStepper.svelte'
  import Heading from './Heading.svelte'
  import LineCounts from './LineCounts.svelte'
  import { Review } from './review.svelte.ts'
  import Screen from './Screen.svelte'
  import StaleNotice from './StaleNotice.svelte'
  import Toolbar from './Toolbar.svelte'

  let { chat, close }: { chat: OpenChat } & DialogProps = $props()
  const chatId = untrack(() => chat.id)
  const changes = new ChangeSet(chatId)
  const review = new Review(chatId)
  /** A wide screen shows a file beside the list. A narrow one shows it as a second screen, so that Back returns to the list. */
  const isWide = new MediaQuery('min-width: 761px')
  let selectedPath = $state<string>()

  const list = $derived(changes.list)
  const files = $derived(list?.files ?? [])
  const selectedIndex = $derived(
    Math.max(
      files.findIndex(({ path }) => path === selectedPath),
      isWide.current ? 0 : -1,
    ),
  )
  const selectedFile = $derived(files[selectedIndex])
  const selectFile = (path?: string): void => void (selectedPath = path)
  const sumLines = (field: 'additions' | 'deletions'): number => files.reduce((sum, file) => sum + file[field], 0)

  const reportedRevision = $derived(chat.details.changes?.revision)
  const reportedState = $derived(chat.details.changes?.state)
  $effect(() => {
    const revision = reportedRevision
    void reportedState
    untrack(() => {
      // With no file on screen, a reload replaces nothing that the owner was reading. Another scope could omit a new
      // commit, which Merge would then include.
      if (!list || (files.length === 0 && list.scope === 'chat')) void changes.load()
      else if (revision) changes.reportRevision(revision)
    })
  })

  // Otherwise a file that has left the list would reopen by itself when it returns.
  $effect(() => {
    if (list && !selectedFile) selectFile()
  })
</script>

{#snippet fileDiff(file: ListedFile)}
  {#key file.path}<FileDiff {changes} {review} {file} />{/key}
{/snippet}

<Screen label="Changes" {close}>
  {#snippet header()}
    <Heading title="Changes">
      {#if list}
        {#if list.fileCount > 0}
          <LineCounts additions={sumLines('additions')} deletions={sumLines('deletions')} /> in {formatCount(
            list.fileCount,
            'file',
          )} ·
        {/if}
        {list.branch ?? 'detached HEAD'}
      {:else}{chat.summary?.title}{/if}
    </Heading>
    <button
      class="icon"
      aria-label="Refresh"
      title="Refresh"
      aria-busy={changes.isLoading}
      onclick={() => changes.load()}
    >
      <Icon icon={RefreshCw} size={18} />
    </button>
  {/snippet}
  <StaleNotice {changes} />
  <div class="panes">
    <div class={['pane', { sidebar: isWide.current && selectedFile }]}>
      <ChangeOverview {chat} {changes} {review} {selectedIndex} onselect={selectFile} />
    </div>
    {#if isWide.current && selectedFile}
      <section class="pane" aria-label="File">
        <div class="file-header">
          <FileHeader {chat} {changes} file={selectedFile} />
          <FileStepper {files} index={selectedIndex} onselect={selectFile} />
        </div>
        {@render fileDiff(selectedFile)}
      </section>
    {/if}
  </div>
</Screen>

{#if !isWide.current && selectedFile}
  <Screen label="File" close={() => selectFile()}>
    {#snippet header()}<FileHeader {chat} {changes} file={selectedFile} />{/snippet}
    <StaleNotice {changes} />
    {@render fileDiff(selectedFile)}
    {#if review.draft?.path !== selectedFile.path}
      <Toolbar>
        <CommentsButton {chat} {review} />
        <FileStepper {files} index={selectedIndex} onselect={selectFile} />
      </Toolbar>
    {/if}
  </Screen>
{/if}

<style>
  .panes {
    display: flex;
    flex: 1;
    min-height: 0;
  }

  .pane {
    display: flex;
    flex: 1;
    flex-direction: column;
  }

  .sidebar {
    flex: 0 0 330px;
    border-right: 1px solid var(--line);
    background: var(--panel);
  }

  .file-header {
    display: flex;
    align-items: center;
    gap: 4px;
    padding: 7px 12px;
    border-bottom: 1px solid var(--line);
  }
</style>
