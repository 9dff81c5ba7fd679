<script lang="ts">
  import type { BridgedServer, BridgeStatus } from '../../../plugins/contracts/index.ts'
  import ProcessHealth, { type HealthStatus } from '../../core/components/ProcessHealth.svelte'
  import CopyableText from '../../core/components/CopyableText.svelte'
  import { showErrorToast } from '../../core/components/toasts.svelte.ts'
  import { syncSnapshot } from '../../core/service/snapshot-sync.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import { service } from '../../core/service/status.svelte.ts'

  const EXAMPLE_CONFIG = `{
  "mcpServers": {
    "files": {
      "command": "npx",
      "args": ["-y", "@modelcontextprotocol/server-filesystem", "\${project}"]
    }
  }
}`
  const STATE_APPEARANCES = {
    starting: { label: 'Starting', tone: 'warn' },
    running: { label: 'Running', tone: 'good' },
    failed: { label: 'Failed', tone: 'bad' },
  } as const

  let servers = $state.raw<BridgedServer[]>()
  const setStatus = (status: BridgeStatus): void => void (servers = status.servers)
  const loadStatus = (): Promise<BridgeStatus> => act('bridge.status', {})
  $effect(
    () =>
      syncSnapshot({
        event: 'bridge.changed',
        load: loadStatus,
        onSnapshot: setStatus,
        onEvent: setStatus,
        onError: showErrorToast,
      }).stop,
  )

  function getHealthStatuses({ isDisabled, isPerProject, instances }: BridgedServer): HealthStatus[] {
    if (isDisabled) return [{ label: 'Disabled in the config file', tone: 'muted' }]
    if (instances.length === 0)
      return [
        isPerProject
          ? { label: 'Starts when a chat with a project uses it', tone: 'muted' }
          : STATE_APPEARANCES.starting,
      ]
    return instances.map(({ state, project, problem, retryAt }) => {
      const { label, tone } = STATE_APPEARANCES[state]
      const projectSuffix = project ? ` in ${project}` : isPerProject ? ' with no project; add one under Projects' : ''
      return { label: label + projectSuffix, tone, problem, retryAt }
    })
  }
</script>

{#each servers ?? [] as server (server.name)}
  {const { name, tools } = $derived(server)}
  <ProcessHealth
    {name}
    statuses={getHealthStatuses(server)}
    restart={server.isDisabled ? undefined : () => act('bridge.restart', { name })}
  >
    {#if tools.length > 0}
      <details class="small">
        <summary class="muted">{tools.length} {tools.length === 1 ? 'tool' : 'tools'}</summary>
        <ul>
          {#each tools as tool (tool)}<li>{tool}</li>{/each}
        </ul>
      </details>
    {/if}
  </ProcessHealth>
{/each}
{#if servers?.length === 0}
  <section class="card" aria-label="No servers">
    <p class="small">
      To give an agent such as ChatGPT the files of its chat’s project, add this to
      <code>{service.status?.configFile}</code>. It applies when you save.
    </p>
    <CopyableText text={EXAMPLE_CONFIG} />
  </section>
{/if}

<style>
  section {
    margin-bottom: 16px;
  }

  code,
  ul {
    font: 12px/1.7 var(--mono);
    overflow-wrap: anywhere;
  }

  summary {
    line-height: var(--target);
    cursor: pointer;
  }

  ul {
    padding: 0;
    columns: 240px;
    list-style: none;
  }
</style>
