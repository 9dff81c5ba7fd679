<script lang="ts">
  import { untrack } from 'svelte'
  import type { RemoteAccess } from '../../../plugins/contracts/index.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import CopyableText from '../../core/components/CopyableText.svelte'
  import { service } from '../../core/service/status.svelte.ts'
  import { act } from '../../core/service/transport.svelte.ts'

  const STATE_LABELS = {
    not_installed: 'Tailscale was not found on the computer that runs Backchannel.',
    not_connected: 'Tailscale is installed, but not connected.',
    connected: 'Tailscale is connected.',
  }

  let access = $state.raw<RemoteAccess>()
  const loadAccess = createAction(async () => (access = await act('device.getRemoteAccess', {})), {
    hasInlineError: true,
  })
  // `service.status` changes with the config file, and so with `publicUrl`.
  $effect(() => void (service.status && untrack(loadAccess)))
</script>

<section aria-label="Remote access">
  <h2>Remote access</h2>
  {#if access}
    <p class="small">
      {access.publicUrl
        ? `Pairing links use ${access.publicUrl}.`
        : 'Backchannel listens only on its own computer, so a phone needs a route to it.'}
    </p>
    <details open={!access.publicUrl}>
      <summary class="small">{STATE_LABELS[access.tailscale]}</summary>
      <ol class="small">
        {#each access.steps as { text, command } (text)}
          <li>
            {text}{#if command}<CopyableText text={command} />{/if}
          </li>
        {/each}
      </ol>
    </details>
  {/if}
  {#if loadAccess.error}<p class="error-message" role="alert">{loadAccess.error}</p>{/if}
  <button class="outlined" disabled={loadAccess.isPending} onclick={() => loadAccess()}>Check again</button>
</section>

<style>
  section,
  ol {
    display: grid;
    gap: 8px;
    overflow-wrap: anywhere;
  }

  h2 {
    font-size: 15px;
  }

  summary {
    padding: 12px 0;
    cursor: pointer;
  }

  ol {
    margin: 0;
    padding-left: 20px;
  }

  button {
    justify-self: start;
  }
</style>
