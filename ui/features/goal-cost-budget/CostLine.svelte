<script lang="ts">
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { formatCost } from '../../core/components/amounts.ts'
  import ResultLine from '../../core/components/ResultLine.svelte'

  let { chat }: { chat: OpenChat } = $props()
  const goal = $derived(chat.details.goal)
</script>

{#if goal?.costBudgetUsd !== undefined && goal.status !== 'completed'}
  <ResultLine label="Cost" text="{formatCost(goal.usedCostUsd ?? 0)} of {formatCost(goal.costBudgetUsd)}" />
{/if}
