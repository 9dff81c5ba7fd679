<script lang="ts">
  import type { Attachment } from 'svelte/attachments'
  import type { InboxCompletion } from '../../../plugins/contracts/index.ts'
  import { describeChanges, describeCheck, REWRITTEN_OBJECTIVE_LABEL } from '../../../plugins/lib/inbox-text.ts'
  import { formatCost } from '../../core/components/amounts.ts'
  import { formatTimeAgo } from '../../core/components/time.svelte.ts'
  import Row from './Row.svelte'

  interface Props {
    completion: InboxCompletion
    reportWhenSeen: (id: number) => Attachment
  }

  let { completion, reportWhenSeen }: Props = $props()
  const { id, isSeen, at, text, passedCheck, changes, costUsd, isObjectiveRewritten } = $derived(completion)
</script>

<Row item={completion} time={formatTimeAgo(at)} {@attach !isSeen && reportWhenSeen(id)}>
  {#if text}<p class="text">{text}</p>{/if}
  <p class="details muted small">
    {#if isObjectiveRewritten}<span class="warning">{REWRITTEN_OBJECTIVE_LABEL}</span>{/if}
    <span class={['one-line', { passed: passedCheck }]}>{describeCheck(completion)}</span>
    {#if changes}<span>{describeChanges(changes)}</span>{/if}
    {#if costUsd !== undefined}<span>{formatCost(costUsd)}</span>{/if}
  </p>
</Row>

<style>
  .text {
    display: -webkit-box;
    overflow: hidden;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 2;
    line-clamp: 2;
  }

  .details {
    display: flex;
    flex-wrap: wrap;
    gap: 0 12px;
  }

  .warning {
    color: var(--warn);
  }

  .passed {
    color: var(--good);
  }
</style>
