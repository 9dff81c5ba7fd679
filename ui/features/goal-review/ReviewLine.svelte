<script lang="ts">
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import ResultLine from '../../core/components/ResultLine.svelte'

  let { chat }: { chat: OpenChat } = $props()
  const goal = $derived(chat.details.goal)
</script>

{#if goal?.reviewerAgent}
  {#if goal.runningGate === 'reviewerAgent' || !goal.lastReview}
    <ResultLine label={goal.runningGate === 'reviewerAgent' ? 'In review' : 'Reviewer'} text={goal.reviewerAgent} />
  {:else}
    {const { agent, round, isApproved, findings } = $derived(goal.lastReview)}
    <ResultLine
      label={isApproved ? 'Review approved' : 'Changes requested'}
      tone={isApproved ? 'good' : 'warn'}
      text="{agent}, round {round}"
      details={{ description: `The reply of ${agent} in round ${round}.`, output: findings }}
    />
  {/if}
{/if}
