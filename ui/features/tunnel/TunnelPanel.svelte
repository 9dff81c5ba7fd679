<script lang="ts">
  import type { TunnelStatus } from '../../../plugins/contracts/index.ts'
  import ProcessHealth, { type HealthStatus } from '../../core/components/ProcessHealth.svelte'
  import CopyableText from '../../core/components/CopyableText.svelte'
  import { showErrorToast } from '../../core/components/toasts.svelte.ts'
  import { syncSnapshot } from '../../core/service/snapshot-sync.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import { service } from '../../core/service/status.svelte.ts'

  const EXAMPLE_CONFIG = `{
  "openaiTunnel": {
    "tunnelId": "tunnel_YOUR_ID",
    "apiKeyRef": "file:tunnel.key"
  }
}`
  const STATE_APPEARANCES = {
    connecting: { label: 'Connecting', tone: 'warn' },
    ready: { label: 'Ready for ChatGPT', tone: 'good' },
    failed: { label: 'Failed', tone: 'bad' },
  } as const

  function getAppearance(
    state: keyof typeof STATE_APPEARANCES,
    errorMessage?: string,
  ): Pick<HealthStatus, 'label' | 'tone'> {
    return state === 'connecting' && errorMessage ? { label: 'Not connected', tone: 'bad' } : STATE_APPEARANCES[state]
  }

  let status = $state.raw<TunnelStatus>()
  const setStatus = (next: TunnelStatus): void => void (status = next)
  const loadStatus = (): Promise<TunnelStatus> => act('tunnel.status', {})
  $effect(
    () =>
      syncSnapshot({
        event: 'tunnel.changed',
        load: loadStatus,
        onSnapshot: setStatus,
        onEvent: setStatus,
        onError: showErrorToast,
      }).stop,
  )
</script>

{#if status?.state === 'off'}
  <section class="card" aria-label="No tunnel">
    <p class="small">
      ChatGPT needs a tunnel to reach this computer. Install OpenAI’s tunnel-client, create a tunnel and a runtime key
      on OpenAI’s platform, and add this to <code>{service.status?.configFile}</code>, with the key in
      <code>tunnel.key</code> beside it.
    </p>
    <CopyableText text={EXAMPLE_CONFIG} />
  </section>
{:else if status}
  {const { tunnelId = '', problem, retryAt } = $derived(status)}
  <ProcessHealth
    name={tunnelId}
    statuses={[{ ...getAppearance(status.state, problem), problem, retryAt }]}
    restart={() => act('tunnel.restart', {})}
  />
{/if}

<style>
  section {
    margin-bottom: 16px;
  }

  code {
    font: 12px var(--mono);
    overflow-wrap: anywhere;
  }
</style>
