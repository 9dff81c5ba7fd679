<script lang="ts">
  import { WARNING_PERCENT } from './format.ts'

  /** Without `percent` there is no bar. */
  let { label, value, percent, note }: { label: string; value?: string; percent?: number; note?: string } = $props()
</script>

<div class="meter">
  <div class="row"><span>{label}</span><span>{value}</span></div>
  {#if percent !== undefined}
    {const clampedPercent = $derived(Math.min(percent, 100))}
    <div class="track" role="meter" aria-label={label} aria-valuenow={clampedPercent} aria-valuetext={value}>
      <div class={['fill', { warning: percent >= WARNING_PERCENT }]} style:width="{clampedPercent}%"></div>
    </div>
  {/if}
  {#if note}<p class="muted small">{note}</p>{/if}
</div>

<style>
  .meter {
    display: grid;
    gap: 3px;
    font-size: 14px;
  }

  .row {
    display: grid;
    grid-template-columns: 1fr auto;
    gap: 8px;
    overflow-wrap: anywhere;
  }

  .track {
    overflow: hidden;
    border-radius: 3px;
    background: var(--line);
  }

  .fill {
    height: 6px;
    background: var(--accent-fill);
  }

  .warning {
    background: var(--warn);
  }
</style>
