<script lang="ts">
  import type { GoalForm } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { act } from '../../core/service/transport.svelte.ts'

  let { chat, goalForm }: { chat: OpenChat; goalForm: GoalForm } = $props()
  const budgetUsd = $derived(goalForm.getOption('costBudgetUsd') as number | undefined)
  const hasBudget = $derived(budgetUsd !== undefined)
  const agent = $derived(chat.details.pairing?.agent ?? chat.details.usage?.agent)

  /** Returns whether `agentName` has reported a cost in any chat. */
  async function hasReportedCost(agentName: string | undefined): Promise<boolean> {
    const { byAgent } = await act('usage.getStatistics', {})
    return byAgent.some(({ name, costUsd }) => name === agentName && costUsd !== undefined)
  }
</script>

<label class="field">
  Pause after cost (USD)
  <input
    type="number"
    min="0"
    step="any"
    inputmode="decimal"
    placeholder="No limit"
    bind:value={() => budgetUsd, (value) => goalForm.setOption('costBudgetUsd', value ?? null)}
  />
</label>
{#if hasBudget}
  {#await hasReportedCost(agent) then isReported}
    {#if isReported}
      <p class="muted small">The cost is checked after each turn, as the agent reports it.</p>
    {:else}
      <p class="no-cost small" role="status">
        This agent has never reported a cost, and the cost budget does not advance unless it does. Limit its turns or
        minutes too.
      </p>
    {/if}
  {:catch}
    <p class="muted small">The cost budget advances only if the agent reports a cost.</p>
  {/await}
{/if}

<style>
  p {
    flex-basis: 100%;
    margin: 0;
  }

  .no-cost {
    color: var(--warn);
  }
</style>
