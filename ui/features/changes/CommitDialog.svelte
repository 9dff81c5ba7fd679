<script lang="ts">
  import { untrack } from 'svelte'
  import { SvelteSet } from 'svelte/reactivity'
  import type { ChangeList } from '../../../plugins/contracts/index.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import { readStored, writeStored } from '../../core/components/local-storage.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import { formatCount } from '../../core/components/amounts.ts'
  import type { ChangeSet } from './change-set.svelte.ts'
  import Checkbox from './Checkbox.svelte'
  import FileLabel from './FileLabel.svelte'
  import GitDialog from './GitDialog.svelte'
  import VirtualList from './VirtualList.svelte'

  const ROW_HEIGHT_PX = 44

  let { changes, close }: { changes: ChangeSet; close: () => void } = $props()
  const { chatId, list: shownList } = untrack(() => changes)
  /** Git concludes a merge only with all files. */
  const isMerging = shownList!.operation === 'merge'
  const draftKey = `commit-draft:${chatId}`
  let message = $state(
    readStored<string>(draftKey) ?? (isMerging ? `Merge ${shownList!.worktree?.baseBranch ?? 'branch'}` : ''),
  )
  let list = $state.raw<ChangeList>()
  const excludedPaths = new SvelteSet<string>()
  const chosenPaths = $derived(list?.files.map(({ path }) => path).filter((path) => !excludedPaths.has(path)) ?? [])
  const chosenCount = $derived(excludedPaths.size > 0 ? chosenPaths.length : (list?.fileCount ?? 0))

  function setChosen(paths: string[], isChosen: boolean): void {
    for (const path of paths) excludedPaths[isChosen ? 'delete' : 'add'](path)
  }

  const loadFiles = createAction(
    async () => {
      list = await act('changes.list', { chatId, scope: 'uncommitted' })
      changes.reportRevision(list.revision)
      // The owner's own earlier edits are not this chat's work.
      if (!isMerging) setChosen(list.preexistingPaths, false)
    },
    { hasInlineError: true },
  )
  void loadFiles()

  async function commitFiles(target: { chatId: string; expectedRevision: string }): Promise<string> {
    const paths = excludedPaths.size > 0 ? chosenPaths : undefined
    const { commit } = await act('changes.commit', { ...target, message, paths })
    writeStored(draftKey, undefined)
    return `Committed as ${commit.slice(0, 7)}.`
  }
</script>

<GitDialog
  title="Commit"
  confirmLabel={isMerging ? 'Commit the merge' : `Commit ${formatCount(chosenCount, 'file')}`}
  isDisabled={!message.trim() || !list || (chosenCount === 0 && !isMerging)}
  run={commitFiles}
  {changes}
  {close}
>
  <label class="field">
    Message
    <textarea
      rows="3"
      dir="auto"
      bind:value={message}
      oninput={({ currentTarget }) => writeStored(draftKey, currentTarget.value)}></textarea>
  </label>
  {#if list}
    {const { files, fileCount } = $derived(list)}
    <div style:--target="{ROW_HEIGHT_PX}px">
      {#if files.length > 1 && !isMerging}
        <Checkbox
          bind:checked={
            () => excludedPaths.size === 0,
            (isChosen) =>
              setChosen(
                files.map(({ path }) => path),
                isChosen,
              )
          }
        >
          <span class="muted small">All {formatCount(fileCount, 'file')}</span>
        </Checkbox>
      {/if}
      <div style:height="{Math.min(files.length, 5.5) * ROW_HEIGHT_PX}px">
        <VirtualList label="Files to commit" items={files} estimatedHeightPx={ROW_HEIGHT_PX}>
          {#snippet children(file)}
            <Checkbox
              disabled={isMerging}
              bind:checked={() => !excludedPaths.has(file.path), (isChosen) => setChosen([file.path], isChosen)}
            >
              <FileLabel {file} hasChangedSinceOpened={changes.openedFiles.hasChanged(file)} />
            </Checkbox>
          {/snippet}
        </VirtualList>
      </div>
    </div>
  {:else if loadFiles.error}
    <p class="error-message" role="alert">{loadFiles.error} <button onclick={loadFiles}>Try again</button></p>
  {/if}
</GitDialog>

<style>
  textarea {
    resize: vertical;
  }
</style>
