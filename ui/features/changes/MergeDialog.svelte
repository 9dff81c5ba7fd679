<script lang="ts">
  import { untrack } from 'svelte'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { dialogStack } from '../../core/components/dialog-stack.svelte.ts'
  import { generateId, outbox } from '../../core/composer/outbox.svelte.ts'
  import type { ActionError } from '../../core/service/client.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import { formatCount } from '../../core/components/amounts.ts'
  import type { ChangeSet } from './change-set.svelte.ts'
  import CommitList from './CommitList.svelte'
  import GitDialog from './GitDialog.svelte'

  let { chat, changes, close }: { chat: OpenChat; changes: ChangeSet; close: () => void } = $props()
  const { branch, worktree } = untrack(() => changes.list!)
  const { baseBranch, unmergedCommitCount } = worktree!
  const requestId = generateId()
  const pendingCommits = act('changes.listCommits', { chatId: untrack(() => chat.id), target: 'merge' })
  let conflictMessage = $state<string>()

  async function mergeBranch(target: { chatId: string; expectedRevision: string }): Promise<string | undefined> {
    try {
      await act('changes.merge', target)
      return `Merged into ${baseBranch}.`
    } catch (error) {
      if ((error as ActionError).code !== 'merge_conflict') throw error
      conflictMessage = (error as ActionError).message
      return undefined
    }
  }

  async function requestResolution({ chatId }: { chatId: string }): Promise<undefined> {
    await act('changes.requestResolution', { chatId, id: requestId, expectedStopCount: outbox.getStopCount(chat) })
    dialogStack.closeAll()
  }
</script>

<GitDialog
  title={conflictMessage ? 'The merge has conflicts' : `Merge into ${baseBranch}?`}
  confirmLabel={conflictMessage ? 'Ask the agent to resolve' : 'Merge'}
  run={conflictMessage ? requestResolution : mergeBranch}
  {changes}
  {close}
>
  {#if conflictMessage}
    <p class="conflict" role="alert">{conflictMessage}</p>
    <p class="muted small">
      The agent can resolve the conflicts in its own branch. You then review the result and merge again.
    </p>
  {:else}
    <p>
      This merges {formatCount(unmergedCommitCount, 'commit')} of <code>{branch}</code> into <code>{baseBranch}</code>.
      If there is a conflict, nothing changes.
    </p>
    {#await pendingCommits then { commits, commitCount }}
      <CommitList {commits} {commitCount} />
    {:catch error}
      <p class="error-message" role="alert">{error.message}</p>
    {/await}
  {/if}
</GitDialog>

<style>
  p {
    overflow-wrap: anywhere;
  }

  .conflict {
    white-space: pre-wrap;
  }
</style>
