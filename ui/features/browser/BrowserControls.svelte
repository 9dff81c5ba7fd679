<script lang="ts">
  import type { BrowserStatus, PageReport } from '../../../plugins/contracts/index.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import { getCurrentTime, formatTime } from '../../core/components/time.svelte.ts'
  import { syncSnapshot } from '../../core/service/snapshot-sync.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import Inspection from './Inspection.svelte'
  import { getStatusHint, getControls, getStatusLabel, type Control } from './controls.ts'

  let status = $state.raw<BrowserStatus>()
  let report = $state.raw<PageReport>()
  let pendingLabel = $state<string>()
  let successMessage = $state<string>()
  let requestError = $state<string>()

  $effect(() => {
    const setStatus = (next: BrowserStatus): void => void (status = next)
    const setError = (error: Error): void => void (requestError = error.message)
    return syncSnapshot({
      event: 'browser.changed',
      load: () => act('browser.status', {}),
      onSnapshot: setStatus,
      onEvent: setStatus,
      onError: setError,
    }).stop
  })

  async function runControlActions({ label, actions, successMessage: message }: Control): Promise<void> {
    pendingLabel = label
    report = undefined
    successMessage = undefined
    requestError = undefined
    try {
      for (const action of actions) {
        if (action === 'browser.inspect') report = await act(action, {})
        else status = await act(action, {})
      }
      successMessage = message
    } catch (error) {
      requestError = (error as Error).message
    }
    if (pendingLabel === label) pendingLabel = undefined
  }

  // Separate pending states, so that Stop can interrupt another control's action.
  const runControl = createAction(runControlActions)
  const runInterruptingControl = createAction(runControlActions)

  const errorMessage = $derived(requestError ?? (status?.state === 'failed' ? status.text : status?.problem))
</script>

<section class="card" aria-label="Browser companion">
  {#if status}
    {const { state, session, isSigningIn, percent, notice, rateLimitedUntil, models } = $derived(status)}
    <div role="status">
      <p>
        <span class={['dot', state, isSigningIn ? 'signed_out' : session]}></span>
        <strong>{getStatusLabel(status)}</strong>
      </p>
      <p class="small muted">{getStatusHint(status)}</p>
      {#if state === 'installing'}<progress max="100" value={percent} aria-label="Download"></progress>{/if}
      {#if rateLimitedUntil && rateLimitedUntil > getCurrentTime()}
        <p class="small warning">ChatGPT's rate limit holds everything until {formatTime(rateLimitedUntil)}.</p>
      {/if}
      {#if notice}<p class="small warning">{notice}</p>{/if}
      {#if errorMessage}<p class="error-message">{errorMessage}</p>{:else if successMessage}<p class="small success">
          {successMessage}
        </p>{/if}
    </div>
    <div class="controls">
      {#each getControls(status) as control (control.label)}
        <button
          class={control.isPrimary ? 'primary' : 'outlined'}
          disabled={runInterruptingControl.isPending || (runControl.isPending && !control.canInterrupt)}
          aria-busy={pendingLabel === control.label}
          onclick={() => (control.canInterrupt ? runInterruptingControl : runControl)(control)}
        >
          {control.label}{pendingLabel === control.label ? '…' : ''}
        </button>
      {/each}
    </div>
    {#if models.length > 0}
      <p class="small muted">Models: {models.map(({ title }) => title).join(', ')}</p>
    {/if}
    {#if report}<Inspection {report} />{/if}
  {:else if requestError}
    <p class="error-message">{requestError}</p>
  {/if}
  <p class="small muted caveat">
    This drives ChatGPT's web page unofficially. It has been tested against a mock only, never against the real site. It
    stops at any challenge or limit.
  </p>
</section>

<style>
  section {
    display: grid;
    gap: 10px;
    margin-bottom: 16px;
  }

  .dot {
    display: inline-block;
    width: 9px;
    height: 9px;
    margin-right: 4px;
    border-radius: 50%;
    background: var(--muted);
  }

  .running {
    background: var(--good);
  }

  .running.signed_out {
    background: var(--warn);
  }

  .failed {
    background: var(--bad);
  }

  progress {
    width: 100%;
  }

  .warning {
    color: var(--warn);
  }

  .success {
    color: var(--good);
  }

  .controls {
    display: flex;
    flex-wrap: wrap;
    gap: 8px;
  }

  .caveat {
    padding-top: 8px;
    border-top: 1px solid var(--line);
  }
</style>
