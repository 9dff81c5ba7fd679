<script lang="ts">
  import { untrack } from 'svelte'
  import type { ListedFile } from '../../../plugins/contracts/index.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import type { ChangeSet } from './change-set.svelte.ts'
  import { formatPath } from './format.ts'
  import GitDialog from './GitDialog.svelte'

  let { changes, file, close }: { changes: ChangeSet; file: ListedFile; close: () => void } = $props()
  const { path, wasChangedBefore } = untrack(() => file)
  const isPreexisting = untrack(() => changes.list!.preexistingPaths.includes(path))

  async function discardFile(target: { chatId: string; expectedRevision: string }): Promise<string> {
    await act('changes.discard', { ...target, path })
    return 'The changes are discarded.'
  }
</script>

<GitDialog title="Discard these changes?" confirmLabel="Discard" isDangerous run={discardFile} {changes} {close}>
  <p>
    The uncommitted changes to <code>{formatPath(path)}</code> are lost permanently.
    {#if changes.list?.scope === 'turn'}That includes those of earlier turns, which this diff does not show.{/if}
    {#if isPreexisting}
      They are from before this chat, so its agent did not make them.
    {:else if wasChangedBefore}
      The file returns to your version from before this chat, or to its last commit if it has one since.
    {:else if file.status === 'added'}
      If the file was never committed, it is deleted.
    {/if}
  </p>
</GitDialog>

<style>
  p {
    overflow-wrap: anywhere;
  }
</style>
