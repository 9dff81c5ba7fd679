<script lang="ts">
  import { showDialog } from './dialogs.ts'

  interface Props {
    label: string
    text: string
    tone?: 'good' | 'warn'
    /** Makes the line a button that shows this in a dialog. */
    details?: { description: string; output: string }
  }

  let { label, text, tone, details }: Props = $props()
</script>

{#snippet content()}
  <span class={['label', tone]}>{label}</span>
  <span class="one-line muted" title={text}>{text}</span>
{/snippet}

{#if details}
  <button class="line" onclick={() => showDialog(import('./OutputDialog.svelte'), { title: label, ...details })}>
    {@render content()}<span class="link">Details</span>
  </button>
{:else}
  <div class="line">{@render content()}</div>
{/if}

<style>
  .line {
    display: flex;
    align-items: center;
    justify-content: start;
    gap: 6px;
    max-width: 100%;
    min-height: var(--target);
    padding: 0;
    border-radius: 4px;
    font-size: 13px;
    font-weight: 400;
  }

  @media (pointer: fine) {
    .line {
      min-height: 0;
    }
  }

  .label,
  .link {
    flex: none;
  }

  .link {
    color: var(--accent);
  }

  .good {
    color: var(--good);
  }

  .warn {
    color: var(--warn);
  }
</style>
