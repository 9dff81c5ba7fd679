<script lang="ts">
  import type { KnownDetails, ListedInboxItem } from '../../../plugins/contracts/index.ts'
  import ApprovalQueue from './ApprovalQueue.svelte'

  let { inboxItem }: { inboxItem: ListedInboxItem } = $props()
  const approvals = $derived(inboxItem.data as KnownDetails['approvals'])
</script>

<div><ApprovalQueue chat={{ id: inboxItem.chat.id, details: { approvals } }} /></div>

<style>
  /* The card scrolls a longer request. */
  div {
    display: flex;
    flex-direction: column;
    max-height: 60dvh;
  }
</style>
