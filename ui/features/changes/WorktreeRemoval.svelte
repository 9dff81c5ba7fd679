<script lang="ts">
  import { untrack } from 'svelte'
  import type { ActionOutput, DeleteForm } from '../../../plugins/contracts/index.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import type { ActionError } from '../../core/service/client.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import { formatCount } from '../../core/components/amounts.ts'
  import Checkbox from './Checkbox.svelte'

  let { deleteForm }: { deleteForm: DeleteForm } = $props()
  const { chatId, addHandler } = untrack(() => deleteForm)
  let worktree = $state.raw<ActionOutput<'worktree.get'>['worktree']>()
  let isChecked = $state(false)

  const losses = $derived(
    [
      worktree?.uncommittedCount && `the uncommitted changes in ${formatCount(worktree.uncommittedCount, 'file')}`,
      worktree?.unmergedCommitCount &&
        `${formatCount(worktree.unmergedCommitCount, 'commit')} not merged into ${worktree.baseBranch}`,
    ].filter(Boolean),
  )

  const loadWorktree = createAction(
    async () => {
      isChecked = false
      worktree = (await act('worktree.get', { chatId })).worktree
    },
    { hasInlineError: true },
  )
  void loadWorktree()

  async function deleteWithWorktree(): Promise<void> {
    await act('worktree.deleteWithChat', { chatId, expectedRevision: worktree!.revision }).catch(
      async (error: ActionError) => {
        if (error.code !== 'stale_revision') throw error
        await loadWorktree()
        throw new Error(
          'Files changed after you looked, so nothing was deleted. Check what would be lost, and choose again.',
        )
      },
    )
  }

  $effect(() => (isChecked ? addHandler(deleteWithWorktree) : undefined))
</script>

{#if worktree}
  <div>
    <p>
      Its worktree, <code>{worktree.directory}</code>, and the branch <code>{worktree.branch}</code>
      {isChecked ? 'will be removed' : 'are kept'}.
    </p>
    <Checkbox bind:checked={isChecked}>Also remove the worktree and its branch</Checkbox>
    {#if losses.length > 0}
      <p class="losses small">Removing them loses {losses.join(' and ')}, and ignored files such as .env.</p>
    {:else}
      <p class="muted small">
        All its work is in {worktree.baseBranch}. Only ignored files, such as .env, would be lost.
      </p>
    {/if}
  </div>
{:else if loadWorktree.error}
  <p class="muted small">Any worktree of this chat is kept, because it could not be read: {loadWorktree.error}</p>
{/if}

<style>
  p {
    overflow-wrap: anywhere;
  }

  code {
    font-size: 13px;
  }

  .losses {
    color: var(--warn);
  }
</style>
