<script lang="ts">
  import { FileText, Undo2 } from 'lucide'
  import type { ListedFile } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { showDialog } from '../../core/components/dialogs.ts'
  import Icon from '../../core/components/Icon.svelte'
  import type { ChangeSet } from './change-set.svelte.ts'
  import { splitPath } from './format.ts'
  import Heading from './Heading.svelte'
  import LineCounts from './LineCounts.svelte'

  let { chat, changes, file }: { chat: OpenChat; changes: ChangeSet; file: ListedFile } = $props()
  const { directory, name } = $derived(splitPath(file.path))

  function showWholeFile(): Promise<void> {
    const reference = { path: `${changes.list!.rootDirectory}/${file.path}` }
    return showDialog(import('./SourceScreen.svelte'), { chat, reference })
  }
</script>

<Heading title={name}>
  {#if file.additions + file.deletions > 0}<LineCounts additions={file.additions} deletions={file.deletions} /> ·{/if}
  {[file.status, directory].filter(Boolean).join(' · ')}
</Heading>
{#if !file.kind && file.status !== 'deleted'}
  <button class="icon" aria-label="Show the whole file" title="Show the whole file" onclick={showWholeFile}>
    <Icon icon={FileText} size={18} />
  </button>
{/if}
{#if file.isUncommitted}
  <button
    class="icon"
    aria-label="Discard changes"
    title="Discard changes"
    onclick={() => showDialog(import('./DiscardDialog.svelte'), { changes, file })}
  >
    <Icon icon={Undo2} size={18} />
  </button>
{/if}
