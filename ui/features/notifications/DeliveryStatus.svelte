<script lang="ts">
  import type { TargetStatus } from '../../../plugins/contracts/index.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import { formatTimeAgo } from '../../core/components/time.svelte.ts'
  import type { ActionError } from '../../core/service/client.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import { service } from '../../core/service/status.svelte.ts'
  import { savePageDrafts } from '../../core/settings/drafts.svelte.ts'

  let results = $state.raw<TargetStatus[]>()
  let errorMessage = $state<string>()
  let isSupported = $state(true)
  let requestCount = 0

  async function loadResults(): Promise<void> {
    const requestNumber = ++requestCount
    try {
      const response = await act('notifications.status', {})
      if (requestNumber !== requestCount) return
      results = response.results
      errorMessage = undefined
    } catch (error) {
      // A replacement notifications plugin may not implement `notifications.status`.
      isSupported = (error as ActionError).code !== 'unknown_action'
      errorMessage = (error as Error).message
    }
  }

  const sendTest = createAction(
    async () => {
      // The test must use what the form shows, including input that is not saved yet.
      if (!(await savePageDrafts('Notifications'))) throw new Error('No test was sent: a field below is not saved.')
      await act('notifications.test', {})
      await loadResults()
    },
    { hasInlineError: true },
  )

  $effect(() => void (service.status && loadResults()))
</script>

{#if isSupported}
  <section class="card status-card" aria-label="Deliveries">
    <div class="small" role="status">
      {#each results ?? [] as { target, ok, error, at }}
        <p>
          <strong>{target}</strong>
          {#if at === undefined}<span class="muted">Nothing sent yet.</span>{:else if ok}Delivered {formatTimeAgo(
              at,
            )}.{:else}<span class="failed">
              Failed {formatTimeAgo(at)}. {error}
            </span>{/if}
        </p>
      {:else}
        <p class="muted">Turn on push, or add a URL, to be notified when an agent needs you.</p>
      {/each}
      {#if errorMessage ?? sendTest.error}<p class="error-message">{errorMessage ?? sendTest.error}</p>{/if}
    </div>
    <button class="outlined" disabled={sendTest.isPending} onclick={() => sendTest()}>
      {sendTest.isPending ? 'Sending…' : 'Send a test'}
    </button>
  </section>
{/if}

<style>
  .failed {
    color: var(--bad);
  }
</style>
