<script lang="ts">
  import { History, Hourglass, Moon, TriangleAlert } from 'lucide'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import Bar from '../../core/components/Bar.svelte'
  import Icon from '../../core/components/Icon.svelte'
  import Spinner from '../../core/components/Spinner.svelte'
  import { formatCountdown } from '../../core/components/time.svelte.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import { showPairingDialog, showSettingDialog, showWakeHistory } from './dialogs.ts'

  const CONTROLS = {
    retry: { label: 'Retry', action: 'wake.retry', title: 'Try again now' },
    continue: { label: 'Continue', action: 'wake.retry', title: 'Ask the agent to continue. Nothing is sent twice.' },
    pause: { label: 'Pause retries', action: 'wake.pause', title: 'Keep the error, and make no more attempts' },
    dismiss: { label: 'Dismiss', action: 'wake.dismiss', title: 'Clear the error. Your messages and the goal stay.' },
    endDeferral: { label: 'Resume now', action: 'wake.endDeferral', title: 'Stop waiting, and wake the agent now' },
  } as const

  const ROUTINE_PHASES = ['resting', 'preparing', 'sending', 'sent']
  const BAR_TONES = {
    idle: 'quiet',
    waking: 'normal',
    deferred: 'normal',
    retrying: 'error',
    attention: 'warning',
  } as const

  let { chat }: { chat: OpenChat } = $props()
  const wake = $derived(chat.details.wake)
  const wakeIndicator = $derived(chat.summary?.wake)

  const isVisible = $derived.by(() => {
    const { summary, details } = chat
    if (!wake || !summary || !details.pairing || summary.stopped) return false
    if (wake.phase === 'active') return !!(wake.until ?? wake.error)
    // A live session may already have a process, so these phases start nothing. The header shows its state.
    const isRoutine = ROUTINE_PHASES.includes(wake.phase) && wake.controls.length === 0 && !wake.error
    if (details.session && isRoutine) return false
    return wake.phase !== 'unpaired' || summary.silent
  })
  const tone = $derived(
    wakeIndicator && wakeIndicator !== 'ready' && wakeIndicator !== 'asleep' ? wakeIndicator : 'idle',
  )
  const runControl = createAction((control: keyof typeof CONTROLS) =>
    act(CONTROLS[control].action, { chatId: chat.id }),
  )
  const resend = createAction(() => act('wake.retry', { chatId: chat.id, resend: true }))
</script>

{#snippet statusIcon()}
  <span class="status-icon {tone}">
    {#if tone === 'waking' || tone === 'retrying'}
      <Spinner />
    {:else}
      <Icon icon={tone === 'idle' ? Moon : tone === 'deferred' ? Hourglass : TriangleAlert} size={14} />
    {/if}
  </span>
{/snippet}

{#if wake && isVisible}
  <Bar label="Waking" tone={BAR_TONES[tone]}>
    {#snippet summaryLine()}
      {@render statusIcon()}
      <span class="one-line {tone}" role="status">{wake.error ?? wake.text}</span>
      {#if wake.until}<time class={tone}>{tone === 'deferred' ? 'in ' : ''}{formatCountdown(wake.until)}</time>{/if}
    {/snippet}
    {#snippet shortcut()}
      {const control = $derived(wake.controls[0])}
      {#if control === 'retry' || control === 'continue'}
        <button class="shortcut" onclick={() => runControl(control)}>{CONTROLS[control].label}</button>
      {/if}
    {/snippet}
    {#snippet children(isInSheet)}
      <div class={['bar-body small', tone, { sheet: isInSheet }]}>
        <div class="summary">
          {@render statusIcon()}
          <div>
            {#if wake.error}<div class="error" role="alert">{wake.error}</div>{/if}
            <span role="status">{wake.text}</span>
            {#if wake.until}<time>{wake.text.endsWith('.') ? '' : 'in '}{formatCountdown(wake.until)}</time>{/if}
          </div>
        </div>
        <div class="controls">
          {#each wake.controls as control, index (control)}
            {const { label, title } = $derived(CONTROLS[control])}
            <button
              class={index === 0 && tone === 'attention' && !chat.details.pairing?.problem ? 'primary' : 'outlined'}
              {title}
              onclick={() => runControl(control)}
            >
              {label}
            </button>
          {/each}
          {#if wake.canResend}
            <button
              class="outlined"
              title="Repeat your message. The agent may have received it already."
              onclick={resend}
            >
              Send again
            </button>
          {/if}
          {#if wake.setting}
            <button class="primary" onclick={() => showSettingDialog(wake.setting!)}>Set it</button>
          {:else if wake.phase === 'unpaired' || tone === 'attention'}
            <button class="outlined" onclick={() => showPairingDialog(chat)}>Pairing</button>
          {/if}
          {#if tone !== 'idle'}
            <button class="icon" aria-label="Wake history" title="History" onclick={() => showWakeHistory(chat)}>
              <Icon icon={History} size={15} />
            </button>
          {/if}
        </div>
      </div>
    {/snippet}
  </Bar>
{/if}

<style>
  .bar-body {
    --row-gap: 4px;
  }

  .bar-body.idle {
    --padding-block: 0;
  }

  .idle,
  .waking {
    color: var(--muted);
  }

  .status-icon.waking,
  .status-icon.deferred {
    color: var(--accent);
  }

  .retrying {
    color: var(--bad);
  }

  .attention {
    color: var(--warn);
  }

  .shortcut {
    color: var(--accent);
    font-size: 13px;
  }

  .summary {
    display: flex;
    flex: 1 1 240px;
    align-items: center;
    gap: 8px;
    overflow-wrap: anywhere;
  }

  .status-icon {
    display: flex;
    flex: none;
  }

  .sheet .error {
    max-height: none;
  }

  .error {
    max-height: 6em;
    overflow-y: auto;
    font-weight: 600;
  }

  time {
    flex: none;
    font-variant-numeric: tabular-nums;
    white-space: nowrap;
  }

  .controls {
    display: flex;
    flex-wrap: wrap;
    justify-content: end;
    gap: 4px;
    color: var(--text);
  }
</style>
