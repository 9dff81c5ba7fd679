<script lang="ts">
  import type { ActionOutput, Figures, WakeCount } from '../../../plugins/contracts/index.ts'
  import { formatWakeOutcome } from '../../../plugins/lib/wake-outcome.ts'
  import SegmentedControl from '../../core/components/SegmentedControl.svelte'
  import ScreenHeader from '../../core/components/ScreenHeader.svelte'
  import { act } from '../../core/service/transport.svelte.ts'
  import SlotOutlet from '../../core/slots/SlotOutlet.svelte'
  import ColumnChart from './ColumnChart.svelte'
  import { buildBars, METRICS, MAX_DAILY_BARS } from './metrics.ts'
  import Ranking from './Ranking.svelte'

  const RANGES: [number | undefined, string][] = [
    [1, 'Today'],
    [7, '7 days'],
    [30, '30 days'],
    [90, '90 days'],
    [undefined, 'All time'],
  ]

  let days = $state<number | undefined>(7)
  let selectedMetric = $state<keyof Figures>('activeMs')
  let report = $state.raw<ActionOutput<'statistics.get'>>()
  let errorMessage = $state<string>()

  async function loadReport(dayCount: number | undefined): Promise<void> {
    try {
      const response = await act('statistics.get', { days: dayCount })
      if (dayCount !== days) return
      report = response
      errorMessage = undefined
    } catch (error) {
      if (dayCount !== days) return
      // The previous report covers a different period.
      report = undefined
      errorMessage = (error as Error).message
    }
  }

  $effect(() => void loadReport(days))

  const formatWakeLabel = ({ state, reason }: WakeCount): string =>
    state === 'failed' ? 'Run failed' : formatWakeOutcome({ state, reason })

  const isByMonth = $derived((report?.byDay.length ?? 0) > MAX_DAILY_BARS)
  const dateFormat = $derived(
    new Intl.DateTimeFormat(undefined, { month: 'short', [isByMonth ? 'year' : 'day']: 'numeric' }),
  )
</script>

<ScreenHeader><h1>Statistics</h1></ScreenHeader>
<div class="page">
  <div class="column">
    <SegmentedControl label="Period" options={RANGES} bind:value={days} />
    {#if errorMessage}<p class="error-message" role="alert">{errorMessage}</p>{/if}
    {#if report}
      <div class="tiles" role="group" aria-label="Figure">
        {#each Object.keys(METRICS) as (keyof Figures)[] as metric (metric)}
          <button class="card" aria-pressed={metric === selectedMetric} onclick={() => (selectedMetric = metric)}>
            <span class="muted small">{METRICS[metric].title}</span>
            <strong>{METRICS[metric].format(report.total[metric])}</strong>
          </button>
        {/each}
      </div>
      {#if report.byAgent.length === 0}
        <p class="muted">No agent was active in this period. Choose a longer one, or start an agent.</p>
      {:else}
        <ColumnChart
          title="{METRICS[selectedMetric].title} by {isByMonth ? 'month' : 'day'}"
          bars={buildBars(report.byDay, selectedMetric, (day) => dateFormat.format(new Date(`${day}T00:00`)))}
        />
        <div class="rankings">
          <Ranking
            title="By project"
            bars={buildBars(report.byProject, selectedMetric, (name) => name || 'No project')}
          />
          <Ranking title="By agent" bars={buildBars(report.byAgent, selectedMetric, (name) => name || 'Other')} />
        </div>
        <p class="muted small">{METRICS[selectedMetric].description}</p>
      {/if}
      {#if report.wakes.length > 0}
        <Ranking
          title="Wakes"
          bars={report.wakes.map((row) => ({
            label: formatWakeLabel(row),
            value: row.count,
            text: row.count.toLocaleString(),
          }))}
        />
      {/if}
    {/if}
    {#key days}<SlotOutlet name="statistics" {days} />{/key}
  </div>
</div>

<style>
  .column {
    --column: 780px;
    display: grid;
    gap: 12px;
  }

  .tiles {
    display: flex;
    flex-wrap: wrap;
    gap: 8px;
  }

  .tiles button {
    display: grid;
    flex: 1 1 auto;
    justify-content: start;
    gap: 0;
    min-width: 100px;
    text-align: left;
  }

  .tiles [aria-pressed='true'] {
    border-color: var(--accent);
    background: var(--accent-soft);
  }

  strong {
    font-size: 20px;
  }

  .rankings {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(260px, 1fr));
    gap: 12px;
  }
</style>
