<script lang="ts">
  import { connection } from '../service/transport.svelte.ts'
  import { service } from '../service/status.svelte.ts'

  const errorMessage = $derived.by(() => {
    if (connection.isLost) return 'Backchannel does not answer. Reconnecting… What you send is kept until it is back.'
    const { configProblem, plugins = [] } = service.status ?? {}
    if (configProblem) return `Your config edit is not applied. ${configProblem}`
    const [failedPlugin, ...otherFailures] = plugins.filter(({ state }) => state === 'failed')
    const suffix = otherFailures.length > 0 ? ` Settings → Plugins lists ${otherFailures.length} more.` : ''
    return failedPlugin && `The plugin “${failedPlugin.name}” failed: ${failedPlugin.reason}${suffix}`
  })
</script>

{#if errorMessage}<div role="alert">{errorMessage}</div>{/if}

<style>
  div {
    padding: 6px 16px;
    background: var(--warn-soft);
    color: var(--warn);
    font-size: 13px;
    overflow-wrap: anywhere;
    text-align: center;
  }
</style>
