<script lang="ts">
  import type { Bar } from './metrics.ts'

  let { title, bars }: { title: string; bars: Bar[] } = $props()
  let hoveredIndex = $state<number>()
  const maxBar = $derived(bars.reduce((a, b) => (b.value > a.value ? b : a)))
  const captionBar = $derived(bars[hoveredIndex ?? -1] ?? maxBar)
</script>

<section class="card" aria-label={title}>
  <header>
    <h2>{title}</h2>
    <span class="muted small">{hoveredIndex === undefined ? 'Most: ' : ''}{captionBar.text} · {captionBar.label}</span>
  </header>
  <ul onpointerleave={({ pointerType }) => pointerType === 'mouse' && (hoveredIndex = undefined)}>
    {#each bars as bar, index (bar.label)}
      <li aria-label="{bar.label}: {bar.text}" onpointerenter={() => (hoveredIndex = index)}>
        <div class={{ empty: bar.value === 0 }} style:height="{(100 * bar.value) / (maxBar.value || 1)}%"></div>
      </li>
    {/each}
  </ul>
  <footer class="muted small">
    <span>{bars[0]?.label}</span>{#if bars.length > 1}<span>{bars.at(-1)?.label}</span>{/if}
  </footer>
</section>

<style>
  header,
  footer {
    display: flex;
    align-items: baseline;
    justify-content: space-between;
  }

  h2 {
    font-size: 14px;
  }

  ul {
    display: flex;
    height: 170px;
    margin: 12px 0 6px;
    padding: 0;
  }

  li {
    display: flex;
    flex: 1;
    align-items: end;
    justify-content: center;
  }

  li:hover {
    background: var(--hover);
  }

  div {
    width: 72%;
    max-width: 64px;
    min-height: 2px;
    border-radius: 4px 4px 0 0;
    background: var(--accent-fill);
  }

  .empty {
    background: var(--line);
  }
</style>
