<script lang="ts">
  import { GitBranch } from 'lucide'
  import type { ChangeSummary } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { showDialog } from '../../core/components/dialogs.ts'
  import Icon from '../../core/components/Icon.svelte'
  import { formatCount } from '../../core/components/amounts.ts'
  import { linkFileReferences } from './file-links.ts'
  import LineCounts from './LineCounts.svelte'

  const STATE_LABELS = { preparing: 'Preparing…', missing: 'Missing' }

  let { chat, summary }: { chat: OpenChat; summary: ChangeSummary } = $props()
  const branch = $derived(summary.branch ?? 'detached')

  $effect(() =>
    linkFileReferences(document.querySelector('[role="log"]')!, (reference) =>
      showDialog(import('./SourceScreen.svelte'), { chat, reference }),
    ),
  )
</script>

<button
  aria-haspopup="dialog"
  title="Changes on {branch}"
  onclick={() => showDialog(import('./ChangesScreen.svelte'), { chat })}
>
  <span class="visually-hidden">Changes on</span>
  <span class="branch"><Icon icon={GitBranch} size={12} /><span class="one-line">{branch}</span></span>
  {#if summary.state !== 'ready'}
    <span class={summary.state}>{STATE_LABELS[summary.state]}</span>
  {:else if summary.fileCount > 0}
    <LineCounts additions={summary.additions} deletions={summary.deletions} />
  {/if}
  {#if summary.commentCount > 0}
    <span class="dot" role="img" aria-label={formatCount(summary.commentCount, 'unsent comment')}></span>
  {/if}
</button>

<style>
  button {
    position: relative;
    gap: 8px;
    padding: 0 8px;
    color: var(--muted);
    font-size: 13px;
    font-weight: 400;
  }

  .branch {
    display: flex;
    align-items: center;
    gap: 3px;
    max-width: 16vw;
  }

  .missing {
    color: var(--warn);
  }

  .dot {
    position: absolute;
    top: 3px;
    right: 0;
    width: 7px;
    height: 7px;
    border-radius: 50%;
    background: var(--accent);
  }

  :global(.file-link) {
    color: var(--accent);
    text-decoration: underline;
    cursor: pointer;
  }

  /* Stacked, to leave space for the title. */
  @media (max-width: 500px) {
    button {
      flex-direction: column;
      gap: 2px;
      padding: 0 2px;
      font-size: 11px;
      line-height: 1.2;
    }

    .branch {
      max-width: 72px;
    }
  }
</style>
