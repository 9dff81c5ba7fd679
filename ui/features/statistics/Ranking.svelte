<script lang="ts">
  import type { Bar } from './metrics.ts'

  let { title, bars }: { title: string; bars: Bar[] } = $props()
  const sortedBars = $derived(bars.toSorted((a, b) => b.value - a.value))
</script>

<section class="card" aria-label={title}>
  <h2>{title}</h2>
  {#each sortedBars as { label, value, text } (label)}
    <div class="row small"><span class="one-line">{label}</span><span class="muted">{text}</span></div>
    <div class="bar" style:width="{(100 * value) / (sortedBars[0]!.value || 1)}%"></div>
  {/each}
</section>

<style>
  h2 {
    font-size: 14px;
  }

  .row {
    display: grid;
    grid-template-columns: 1fr auto;
    gap: 8px;
    margin: 10px 0 3px;
  }

  .bar {
    min-width: 2px;
    height: 6px;
    border-radius: 3px;
    background: var(--accent-fill);
  }
</style>
