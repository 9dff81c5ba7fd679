<script lang="ts">
  import { ChevronDown, ChevronRight } from 'lucide'
  import type { TimelineGroup, TimelineHeader } from '../../../plugins/contracts/index.ts'
  import Icon from '../../core/components/Icon.svelte'
  import Spinner from '../../core/components/Spinner.svelte'
  import StepList from './StepList.svelte'

  interface Props {
    chatId: string
    group: TimelineGroup
    runningStep?: TimelineHeader
    /** The text item that is displayed outside the group. */
    hiddenId?: string
  }

  let { chatId, group, runningStep, hiddenId }: Props = $props()
  let isOpen = $state(false)
  const formatCount = (count: number, noun: string): string =>
    `${count.toLocaleString()} ${noun}${count === 1 ? '' : 's'}`
</script>

<div data-lists-calls role="group" aria-label="Steps" aria-live="off">
  <button class="muted" aria-expanded={isOpen} onclick={() => (isOpen = !isOpen)}>
    <Icon icon={isOpen ? ChevronDown : ChevronRight} size={14} />
    <span>{group.stepCount > 0 ? formatCount(group.stepCount, 'step') : formatCount(group.textCount, 'remark')}</span>
    {#if group.failedCount > 0}<span class="failed">{group.failedCount} failed</span>{/if}
    {#if group.deniedCount > 0}<span class="denied">{group.deniedCount} denied</span>{/if}
    {#if group.interruptedCount > 0}<span>{group.interruptedCount} interrupted</span>{/if}
    {#if runningStep && !isOpen}<Spinner /><span class="current one-line">{runningStep.title}</span>{/if}
  </button>
  {#if isOpen}<StepList {chatId} seq={group.seq} {hiddenId} />{/if}
</div>

<style>
  button {
    display: flex;
    justify-content: start;
    gap: 8px;
    max-width: 100%;
    font-size: 13px;
  }

  span {
    flex: none;
  }

  .failed {
    color: var(--bad);
  }

  .denied {
    color: var(--warn);
  }

  .current {
    flex: 0 1 auto;
    font: 12px var(--mono);
  }
</style>
