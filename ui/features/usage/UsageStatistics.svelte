<script lang="ts">
  import type { UsageTotals } from '../../../plugins/contracts/index.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import { formatCost, formatTokens } from '../../core/components/amounts.ts'
  import PlanLimits from './PlanLimits.svelte'

  let { days }: { days: number | undefined } = $props()
  let agentTitles = $state.raw(new Map<string, string>())
  const getAgentTitle = (name: string): string => agentTitles.get(name) ?? name

  act('agent.list', {})
    .then(({ agents }) => (agentTitles = new Map(agents.map(({ name, title }) => [name, title]))))
    // The titles are optional: `agent.list` is missing while its plugin is disabled.
    .catch(() => {})
</script>

{#snippet totalsRow(name: string, { inputTokens, outputTokens, costUsd }: UsageTotals)}
  <tr>
    <th scope="row" class="one-line" title={name}>{name}</th>
    <td title={inputTokens.toLocaleString()}>{formatTokens(inputTokens)}</td>
    <td title={outputTokens.toLocaleString()}>{formatTokens(outputTokens)}</td>
    <td class={{ muted: costUsd === undefined }}>{formatCost(costUsd)}</td>
  </tr>
{/snippet}

{#snippet breakdown(title: string, rows: (UsageTotals & { name: string })[], getLabel: (name: string) => string)}
  <tbody>
    <tr><th scope="rowgroup" colspan="4" class="group muted">{title}</th></tr>
    {#each rows.toSorted((first, second) => second.inputTokens - first.inputTokens) as row (row.name)}
      {@render totalsRow(getLabel(row.name), row)}
    {/each}
  </tbody>
{/snippet}

{#await act('usage.getStatistics', { days }) then { total, byAgent, byProject }}
  {#if byAgent.length > 0}
    <section class="card" aria-label="Usage">
      <table class="small">
        <thead>
          <tr>
            <th scope="col"><h2>Usage</h2></th>
            <th scope="col" class="tokens muted">Input</th>
            <th scope="col" class="tokens muted">Output</th>
            <th scope="col" class="cost muted">Cost</th>
          </tr>
        </thead>
        <tbody class="total">{@render totalsRow('Total', total)}</tbody>
        {@render breakdown('By agent', byAgent, getAgentTitle)}
        {#if byProject.some(({ name }) => name)}{@render breakdown(
            'By project',
            byProject,
            (name) => name || 'No project',
          )}{/if}
      </table>
      <p class="muted small">In tokens, including cached input. Cost covers only the agents that report it.</p>
    </section>
  {/if}
{:catch error}
  <p class="error-message" role="alert">Usage did not load. {error.message}</p>
{/await}
<PlanLimits {getAgentTitle} />

<style>
  h2 {
    font-size: 14px;
  }

  table {
    width: 100%;
    margin-bottom: 8px;
    border-collapse: collapse;
    font-variant-numeric: tabular-nums;
    table-layout: fixed;
  }

  th,
  td {
    padding: 2px 0;
    font-weight: 400;
    text-align: right;
  }

  th:first-child {
    text-align: left;
  }

  .tokens {
    width: 17%;
  }

  .cost {
    width: 29%;
  }

  .total :is(th, td) {
    font-weight: 600;
  }

  .group {
    padding-top: 10px;
    border-bottom: 1px solid var(--line);
  }
</style>
