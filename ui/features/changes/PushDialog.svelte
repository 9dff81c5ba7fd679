<script lang="ts">
  import { untrack } from 'svelte'
  import type { ActionOutput } from '../../../plugins/contracts/index.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import { formatCount } from '../../core/components/amounts.ts'
  import type { ChangeSet } from './change-set.svelte.ts'
  import CommitList from './CommitList.svelte'
  import GitDialog from './GitDialog.svelte'

  type Target = 'branch' | 'base'

  let { changes, close }: { changes: ChangeSet; close: () => void } = $props()
  const { branch, worktree, remote, uncommittedCount } = untrack(() => changes.list!)
  let target = $state<Target>(worktree?.unmergedCommitCount === 0 ? 'base' : 'branch')
  const commitLists = $state<Partial<Record<Target, ActionOutput<'changes.listCommits'>>>>({})
  const loadErrors = $state<Partial<Record<Target, string>>>({})
  const commitList = $derived(commitLists[target])

  async function loadCommits(listedTarget: Target): Promise<void> {
    loadErrors[listedTarget] = undefined
    try {
      commitLists[listedTarget] = await act('changes.listCommits', { chatId: changes.chatId, target: listedTarget })
    } catch (error) {
      loadErrors[listedTarget] = (error as Error).message
    }
  }
  void loadCommits('branch')
  if (worktree) void loadCommits('base')

  async function pushBranch(input: { chatId: string; expectedRevision: string }): Promise<string> {
    const result = await act('changes.push', { ...input, target, expectedTip: commitList!.tip })
    return `Pushed ${result.branch} to ${result.remote}.`
  }
</script>

<GitDialog title="Push to {remote}?" confirmLabel="Push" isDisabled={!commitList} run={pushBranch} {changes} {close}>
  {#if worktree}
    <label class="field">
      Branch
      <select bind:value={target}>
        <option value="branch">{branch}</option>
        <option value="base">{worktree.baseBranch}</option>
      </select>
    </label>
  {/if}
  {#if commitList?.commitCount}
    <p>
      This pushes {formatCount(commitList.commitCount, 'commit')}{#if !worktree}&nbsp;of <code>{branch}</code>{/if}.
    </p>
    <CommitList commits={commitList.commits} commitCount={commitList.commitCount} />
  {:else if commitList}
    <p>This branch has no commit that is new to {remote}.</p>
  {:else if loadErrors[target]}
    <p class="error-message" role="alert">
      {loadErrors[target]} <button onclick={() => loadCommits(target)}>Try again</button>
    </p>
  {/if}
  {#if uncommittedCount > 0}<p class="muted small">Uncommitted changes are not pushed.</p>{/if}
</GitDialog>
