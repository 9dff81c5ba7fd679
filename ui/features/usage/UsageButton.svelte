<script lang="ts">
  import type { ChatUsage } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { showDialog } from '../../core/components/dialogs.ts'
  import { getContextPercent, summarizeUsage, WARNING_PERCENT } from './format.ts'

  let { chat, usage }: { chat: OpenChat; usage: ChatUsage } = $props()
  const summary = $derived(summarizeUsage(usage))
  const contextPercent = $derived(getContextPercent(usage))
</script>

{#if summary}
  {const label = $derived(`Usage: ${summary.figure} ${summary.description}`)}
  <button
    class={{ warning: (contextPercent ?? 0) >= WARNING_PERCENT }}
    aria-label={label}
    aria-haspopup="dialog"
    title={label}
    onclick={() => showDialog(import('./UsageDialog.svelte'), { chat })}
  >
    {#if contextPercent !== undefined}
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <circle class="track" cx="8" cy="8" r="6.5" />
        <circle cx="8" cy="8" r="6.5" pathLength="100" stroke-dasharray="{contextPercent} 100" />
      </svg>
    {/if}
    {summary.figure}
  </button>
{/if}

<style>
  button {
    gap: 4px;
    padding: 0 6px;
    color: var(--muted);
    font-size: 13px;
    font-variant-numeric: tabular-nums;
    font-weight: 400;
  }

  .warning {
    color: var(--warn);
  }

  svg {
    width: 14px;
    fill: none;
    rotate: -90deg;
    stroke: currentColor;
    stroke-width: 3;
  }

  .track {
    stroke: var(--line);
  }

  /* Stacked, to leave space for the title. */
  @media (max-width: 500px) {
    button {
      flex-direction: column;
      gap: 2px;
      padding: 0;
      font-size: 11px;
      line-height: 1.2;
    }
  }
</style>
