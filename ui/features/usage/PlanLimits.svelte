<script lang="ts">
  import { onMount } from 'svelte'
  import type { AgentLimit } from '../../../plugins/contracts/index.ts'
  import {
    formatDateTime,
    formatDuration,
    formatTime,
    formatTimeAgo,
    getCurrentTime,
  } from '../../core/components/time.svelte.ts'
  import { onEvent } from '../../core/service/event-bus.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import Meter from './Meter.svelte'

  const DAY_MS = 86_400_000

  /** Shows the limits of `agent`, or of every agent if it is omitted. With `getAgentTitle`, each names its agent. */
  let { agent, getAgentTitle }: { agent?: string; getAgentTitle?: (name: string) => string } = $props()
  let allLimits = $state.raw<AgentLimit[]>([])
  let errorMessage = $state<string>()
  const limits = $derived(allLimits.filter((limit) => agent === undefined || limit.agent === agent))

  async function loadLimits(): Promise<void> {
    try {
      allLimits = (await act('usage.listLimits', {})).limits
      errorMessage = undefined
    } catch (error) {
      errorMessage = (error as Error).message
    }
  }

  onMount(() => void loadLimits())
  onMount(() => onEvent('reset', () => void loadLimits()))
  onMount(() => onEvent('usage.limitsChanged', (change) => (allLimits = change.limits), { topic: 'usage' }))

  function formatResetTime(resetsAt: number): string {
    const remainingMs = resetsAt - getCurrentTime()
    return remainingMs < DAY_MS
      ? `at ${formatTime(resetsAt)}, in ${formatDuration(remainingMs)}`
      : formatDateTime(resetsAt)
  }

  function describeLimit({ usedPercent, resetsAt, reportedAt }: AgentLimit): {
    value?: string
    percent?: number
    note: string
  } {
    if (resetsAt !== undefined && resetsAt <= getCurrentTime())
      return { note: `Reset ${formatTimeAgo(resetsAt)}. The agent has not reported since.` }
    const resetNote = resetsAt === undefined ? '' : `Resets ${formatResetTime(resetsAt)}. `
    return {
      value: usedPercent === undefined ? undefined : `${Math.round(usedPercent)}% used`,
      percent: usedPercent,
      note: `${resetNote}Reported ${formatTimeAgo(reportedAt)}.`,
    }
  }
</script>

{#if errorMessage}
  <p class="error-message" role="alert">Plan limits did not load. {errorMessage}</p>
{:else if limits.length > 0}
  <section class="card" aria-label="Plan limits">
    <h2>Plan limits</h2>
    {#each limits as limit (`${limit.agent}\n${limit.window}`)}
      <Meter
        label={getAgentTitle ? `${getAgentTitle(limit.agent)} · ${limit.window}` : limit.window}
        {...describeLimit(limit)}
      />
    {/each}
  </section>
{/if}

<style>
  section {
    display: grid;
    gap: 10px;
  }

  h2 {
    font-size: 14px;
  }
</style>
