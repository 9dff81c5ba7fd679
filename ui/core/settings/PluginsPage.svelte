<script lang="ts">
  import { service } from '../service/status.svelte.ts'
</script>

<p class="muted small">
  Backchannel {service.status?.version}. Plugins are disabled, replaced or added under <code>plugins</code> in {service
    .status?.configFile}.
</p>
<ul>
  {#each service.status?.plugins ?? [] as { name, source, provides, state, reason } (name)}
    <li>
      <div><strong>{name}</strong> <span class="muted small">{source}{provides ? ` · ${provides}` : ''}</span></div>
      <span class={['small', state]}>{state}</span>
      {#if reason}<p class={state === 'failed' ? 'error-message' : 'muted small'}>{reason}</p>{/if}
    </li>
  {/each}
</ul>

<style>
  p,
  div {
    overflow-wrap: anywhere;
  }

  ul {
    margin-top: 12px;
    padding: 0;
  }

  li {
    display: grid;
    grid-template-columns: 1fr auto;
    padding: 8px 0;
    border-top: 1px solid var(--line);
  }

  .running {
    color: var(--good);
  }

  .failed {
    color: var(--bad);
  }
</style>
