<script lang="ts">
  import { History, ListPlus, Pause, Pencil, Play, Target, Trash2 } from 'lucide'
  import type { Goal } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import Markdown from '../../core/markdown/Markdown.svelte'
  import { createAction } from '../../core/components/action.svelte.ts'
  import Bar from '../../core/components/Bar.svelte'
  import Icon from '../../core/components/Icon.svelte'
  import { formatDuration, getCurrentTime } from '../../core/components/time.svelte.ts'
  import { showToast } from '../../core/components/toasts.svelte.ts'
  import { service } from '../../core/service/status.svelte.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import SlotOutlet from '../../core/slots/SlotOutlet.svelte'
  import { showGoalEditor, showGoalHistory, showQueuedGoalEditor } from './dialogs.ts'

  let { chat }: { chat: OpenChat } = $props()
  const goal = $derived(chat.details.goal)

  const buildActionInput = ({ revision }: Goal) => ({ chatId: chat.id, expectedRevision: revision })
  const changeStatus = createAction((name: 'goal.run' | 'goal.pause', displayedGoal: Goal) =>
    act(name, {
      ...buildActionInput(displayedGoal),
      expectedStopCount: name === 'goal.run' ? chat.summary?.stopCount : undefined,
    }),
  )

  function showUndoToast(clearedGoal: Goal): void {
    showToast('Goal cleared.', { label: 'Undo', name: 'goal.restore', input: buildActionInput(clearedGoal) })
  }

  const clearGoal = createAction(async (displayedGoal: Goal) => {
    const input = buildActionInput(displayedGoal)
    if (chat.queue.length === 0 || displayedGoal.status === 'completed')
      return showUndoToast(await act('goal.clear', input))
    const warning = `Without the goal, the queued messages of “${chat.summary?.title.slice(0, 40)}” will go to the agent.`
    showToast(warning, { label: 'Clear it anyway', name: 'goal.clear', input, onSuccess: showUndoToast })
  })

  const formatPreview = (markdown: string): string => markdown.slice(0, 300).replaceAll(/^#+ |\*\*|`/gm, '')

  function formatUsage({
    status,
    turns,
    turnsLeft,
    activeMs,
    asOf,
    timeBudgetMinutes,
    suspendedUntil = 0,
  }: Goal): string {
    if (turns === 0) return 'not started'
    const time = formatDuration(
      activeMs + (status === 'active' ? Math.max(0, getCurrentTime() - Math.max(asOf, suspendedUntil)) : 0),
    )
    if (status === 'completed') return `${turns} ${turns === 1 ? 'turn' : 'turns'} · ${time}`
    return `turn ${turns} of ${turns + turnsLeft} · ${time}${timeBudgetMinutes ? ` of ${formatDuration(timeBudgetMinutes * 60_000)}` : ''}`
  }
</script>

{#if goal && goal.status !== 'none'}
  {const runLabel = $derived(goal.turns > 0 ? 'Resume' : 'Run')}
  <Bar label="Goal">
    {#snippet summaryLine()}
      <span class="state {goal.status}"><Icon icon={Target} size={14} /><strong>Goal {goal.status}</strong></span>
      <span class="one-line">{goal.runningGate ? 'Verifying: ' : ''}{formatPreview(goal.reason ?? goal.markdown)}</span>
    {/snippet}
    {#snippet shortcut()}
      {#if goal.status === 'active'}
        <button class="icon" aria-label="Pause" onclick={() => changeStatus('goal.pause', goal)}>
          <Icon icon={Pause} />
        </button>
      {:else if goal.status !== 'completed'}
        <button class="run" onclick={() => changeStatus('goal.run', goal)}>{runLabel}</button>
      {/if}
    {/snippet}
    {#snippet children(isInSheet)}
      <div class={['bar-body', { sheet: isInSheet }]}>
        <div class="summary">
          <div class="state {goal.status}">
            <Icon icon={Target} size={14} /><strong>Goal {goal.status}</strong>
            <span class="muted one-line">· {formatUsage(goal)}</span>
          </div>
          {#if isInSheet}
            <div class="objective"><Markdown text={goal.markdown} /></div>
            {#if goal.reason}<div class="reason">{goal.reason}</div>{/if}
          {:else}
            <div class="one-line" title={goal.markdown.slice(0, 1000)}>{formatPreview(goal.markdown)}</div>
            {#if goal.reason}
              <div class="reason one-line" title={goal.reason.slice(0, 1000)}>{formatPreview(goal.reason)}</div>
            {/if}
          {/if}
          <SlotOutlet name="goalBar" {chat} />
        </div>
        <div class="controls">
          <button class="icon" aria-label="Goal history" title="History" onclick={() => showGoalHistory(chat)}>
            <Icon icon={History} size={15} />
          </button>
          {#if service.mayProvide('goal-queue@1')}
            <button
              class="icon"
              aria-label="Queue a goal"
              title="Queue a goal"
              onclick={() => showQueuedGoalEditor(chat)}
            >
              <Icon icon={ListPlus} size={15} />
            </button>
          {/if}
          <button class="icon" aria-label="Edit the goal" title="Edit" onclick={() => showGoalEditor(chat, goal)}>
            <Icon icon={Pencil} size={15} />
          </button>
          <button
            class="icon"
            aria-label="Clear the goal"
            title="Clear, which releases the queue"
            onclick={() => clearGoal(goal)}
          >
            <Icon icon={Trash2} size={15} />
          </button>
          {#if goal.status === 'active' || goal.status === 'blocked'}
            <button class="outlined" onclick={() => changeStatus('goal.pause', goal)}>
              <Icon icon={Pause} size={13} /> Pause
            </button>
          {/if}
          {#if goal.status === 'paused' || goal.status === 'blocked'}
            <button class="primary" onclick={() => changeStatus('goal.run', goal)}>
              <Icon icon={Play} size={13} />
              {runLabel}
            </button>
          {/if}
        </div>
      </div>
    {/snippet}
  </Bar>
{/if}

<style>
  .sheet .summary {
    flex-basis: 100%;
  }

  .objective {
    max-height: 40dvh;
    margin: 6px 0;
    overflow-y: auto;
  }

  .run {
    color: var(--accent);
    font-size: 13px;
  }

  .active {
    --tone: var(--accent);
  }

  .blocked {
    --tone: var(--warn);
  }

  .completed {
    --tone: var(--good);
  }

  .summary {
    flex: 1 1 240px;
  }

  .state {
    display: flex;
    align-items: center;
    gap: 5px;
    color: var(--tone, var(--muted));
    font-size: 12px;
  }

  span.state,
  strong {
    flex: none;
  }

  .reason {
    color: var(--warn);
    font-size: 13px;
    overflow-wrap: anywhere;
  }

  .controls {
    display: flex;
    gap: 2px;
  }

  .controls :not(.icon) + button,
  .controls .icon + :not(.icon) {
    margin-left: 4px;
  }
</style>
