<script lang="ts">
  import { FilePen, ListChecks, MessageSquare, Terminal, Wrench } from 'lucide'
  import { untrack } from 'svelte'
  import type { TimelineHeader } from '../../../plugins/contracts/index.ts'
  import Icon from '../../core/components/Icon.svelte'
  import Spinner from '../../core/components/Spinner.svelte'
  import StepContent from './StepContent.svelte'

  const KINDS = {
    command: { icon: Terminal, name: 'Command' },
    file_change: { icon: FilePen, name: 'Edit' },
    tool: { icon: Wrench, name: 'Tool' },
    text: { icon: MessageSquare, name: 'Remark' },
    plan: { icon: ListChecks, name: 'Plan' },
  }
  const STATUS_LABELS = { running: '', completed: '', failed: 'Failed', denied: 'Denied', interrupted: 'Interrupted' }
  const MAX_INDENT_DEPTH = 3

  interface Props {
    chatId: string
    item: TimelineHeader
    depth: number
    isInitiallyOpen: boolean
  }

  let { chatId, item, depth, isInitiallyOpen }: Props = $props()
  let isOpen = $state(untrack(() => isInitiallyOpen))
  const { id, kind, title, status, exitCode } = $derived(item)
  const isProse = $derived(kind === 'text' || kind === 'plan')
  const hasExitCode = $derived(exitCode !== undefined && (status === 'completed' || status === 'failed'))
</script>

<li style:margin-left="{Math.min(depth, MAX_INDENT_DEPTH) * 22}px">
  <button aria-expanded={isOpen} onclick={() => (isOpen = !isOpen)}>
    <span class="mark muted"><Icon icon={KINDS[kind].icon} size={14} /></span>
    <span class={['title', isProse ? 'muted' : 'code', isOpen && !isProse ? 'expanded' : 'one-line']}>
      {(isOpen && kind === 'text' ? '' : title) || KINDS[kind].name}
    </span>
    <span class="mark muted {status}">
      {#if status === 'running' && kind !== 'plan'}
        <Spinner /><span class="visually-hidden">Running</span>
      {:else}
        {hasExitCode ? `Exit ${exitCode}` : STATUS_LABELS[status]}
      {/if}
    </span>
  </button>
  {#if isOpen}<StepContent {chatId} {id} {kind} isRunning={status === 'running'} />{/if}
</li>

<style>
  button {
    --line-height: 18px;
    position: relative;
    display: flex;
    align-items: start;
    gap: 8px;
    width: 100%;
    padding: calc((var(--target) - var(--line-height)) / 2) 8px;
    font-size: 13px;
    font-weight: 400;
    line-height: var(--line-height);
    text-align: left;
  }

  .mark {
    display: flex;
    flex: none;
    align-items: center;
    height: var(--line-height);
    font-size: 12px;
  }

  .title {
    flex: 1;
  }

  .code {
    font-family: var(--mono);
    font-size: 12px;
  }

  .expanded {
    overflow-wrap: anywhere;
    white-space: pre-wrap;
    user-select: text;
  }

  .failed {
    color: var(--bad);
  }

  .denied {
    color: var(--warn);
  }
</style>
