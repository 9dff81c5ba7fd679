<script lang="ts">
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { showDialog } from '../../core/components/dialogs.ts'
  import type { ChangeSet } from './change-set.svelte.ts'
  import CommentsButton from './CommentsButton.svelte'
  import type { Review } from './review.svelte.ts'
  import Toolbar from './Toolbar.svelte'

  /** Offers the next step: send the comments, commit, merge, push. */
  let { chat, changes, review }: { chat: OpenChat; changes: ChangeSet; review: Review } = $props()
  const list = $derived(changes.list)
  const nextStepClass = $derived(review.comments.length > 0 ? 'outlined' : 'primary')
</script>

<Toolbar>
  {#if list?.remote && list.branch}
    <button
      class="outlined"
      disabled={changes.isLoading}
      onclick={() => showDialog(import('./PushDialog.svelte'), { changes })}
    >
      Push
    </button>
  {/if}
  {#if list && (list.uncommittedCount > 0 || list.operation === 'merge')}
    <button
      class={nextStepClass}
      disabled={changes.isLoading}
      onclick={() => showDialog(import('./CommitDialog.svelte'), { changes })}
    >
      Commit
    </button>
  {:else if list?.worktree?.unmergedCommitCount}
    <button
      class={nextStepClass}
      disabled={changes.isLoading}
      onclick={() => showDialog(import('./MergeDialog.svelte'), { chat, changes })}
    >
      <span class="one-line">{review.comments.length > 0 ? 'Merge' : `Merge into ${list.worktree.baseBranch}`}</span>
    </button>
  {/if}
  <CommentsButton {chat} {review} />
</Toolbar>
