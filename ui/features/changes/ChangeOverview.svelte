<script lang="ts">
  import type { ChangeScope } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import SegmentedControl from '../../core/components/SegmentedControl.svelte'
  import { act } from '../../core/service/transport.svelte.ts'
  import { formatCount } from '../../core/components/amounts.ts'
  import type { ChangeSet } from './change-set.svelte.ts'
  import ChangeActions from './ChangeActions.svelte'
  import FileList from './FileList.svelte'
  import Placeholder from './Placeholder.svelte'
  import type { Review } from './review.svelte.ts'

  const SCOPES: [ChangeScope, string][] = [
    ['chat', 'This chat'],
    ['turn', 'Last turn'],
    ['uncommitted', 'Uncommitted'],
  ]

  interface Props {
    chat: OpenChat
    changes: ChangeSet
    review: Review
    selectedIndex: number
    onselect: (path: string) => void
  }

  /** The scope, the list of files, and the actions on all of them. */
  let { chat, changes, review, selectedIndex, onselect }: Props = $props()
  const { list, error } = $derived(changes)

  const restoreWorktree = createAction(async () => {
    await act('worktree.restore', { chatId: chat.id })
    await changes.load()
  })
</script>

<div class="controls">
  <SegmentedControl
    label="Scope"
    options={SCOPES}
    bind:value={() => changes.scope, (scope) => void changes.load(scope)}
  />
  {#if list?.operation}
    <p class="warning small">
      A {list.operation} is in progress.
      {list.operation === 'merge'
        ? 'Commit to conclude it, once its conflicts are resolved.'
        : 'Ask the agent to finish or abort it.'}
    </p>
  {/if}
  {#if list && list.scope !== 'uncommitted' && list.preexistingPaths.length > 0}
    <p class="muted small">
      {formatCount(list.preexistingPaths.length, 'other file')} had changes before this chat. See Uncommitted.
    </p>
  {/if}
  {#if list && list.fileCount > list.files.length}
    <p class="warning small">Only the first {formatCount(list.files.length, 'file')} are listed.</p>
  {/if}
</div>
{#if list?.files.length}
  <FileList {list} openedFiles={changes.openedFiles} comments={review.comments} {selectedIndex} {onselect} />
{:else if list}
  <Placeholder>
    {#if list.scope === 'turn'}
      No files changed in the last turn. Choose This chat for earlier changes.
    {:else if list.scope === 'uncommitted'}
      Everything is committed.
    {:else if list.worktree}
      This branch has no changes that {list.worktree.baseBranch} lacks. The agent's next edits appear here.
    {:else}
      No files have changed since this chat began. The agent's edits appear here.
    {/if}
  </Placeholder>
{:else if error}
  <Placeholder>
    <p>{error.message}</p>
    {#if error.code === 'worktree_missing'}
      <button class="primary" aria-busy={restoreWorktree.isPending} onclick={restoreWorktree}>
        Restore the worktree
      </button>
    {:else}
      <button class="outlined" aria-busy={changes.isLoading} onclick={() => changes.load()}>Try again</button>
    {/if}
  </Placeholder>
{:else}
  <Placeholder />
{/if}
<ChangeActions {chat} {changes} {review} />

<style>
  .controls {
    display: grid;
    gap: 8px;
    padding: 10px 12px 8px;
  }

  .warning {
    color: var(--warn);
  }
</style>
