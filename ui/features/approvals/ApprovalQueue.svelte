<script lang="ts">
  import { untrack } from 'svelte'
  import { SvelteSet } from 'svelte/reactivity'
  import type { PendingApproval } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { onEvent } from '../../core/service/event-bus.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import ApprovalCard from './ApprovalCard.svelte'

  /** Shows the chat's oldest pending approval. A newer one never replaces it. */
  let { chat }: { chat: Pick<OpenChat, 'id' | 'details'> } = $props()
  let loadedApprovals = $state.raw<PendingApproval[]>([])
  let errorMessage = $state<string>()
  /** The approvals that this page has recorded as closed, which the chat's details may still list. */
  const closedIds = new SvelteSet<string>()
  const pendingIds = $derived(chat.details.approvals?.ids.filter((id) => !closedIds.has(id)) ?? [])
  const currentId = $derived(pendingIds[0])
  const approval = $derived(loadedApprovals.find(({ id }) => id === currentId))

  async function loadApproval(id: string | undefined): Promise<void> {
    errorMessage = undefined
    if (!id || approval) return
    try {
      const { approvals } = await act('approval.list', { chatId: chat.id })
      if (id === currentId && !approval) loadedApprovals = approvals
    } catch (error) {
      if (id === currentId) errorMessage = (error as Error).message
    }
  }

  $effect(() => {
    const id = currentId
    untrack(() => void loadApproval(id))
    return onEvent('connected', () => void loadApproval(id))
  })
</script>

{#if approval}
  {#key approval.id}
    <ApprovalCard
      {approval}
      isDeferred={!!chat.details.approvals?.deferredIds?.includes(approval.id)}
      pendingCount={pendingIds.length}
      onclose={(id) => closedIds.add(id)}
    />
  {/key}
{:else if errorMessage}
  <p class="card error-message" role="alert">
    The agent's request did not load. {errorMessage}
    <button class="outlined" onclick={() => loadApproval(currentId)}>Try again</button>
  </p>
{/if}
