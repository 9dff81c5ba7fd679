<script lang="ts">
  import { Pencil } from 'lucide'
  import type { Device } from '../../../plugins/contracts/index.ts'
  import { listPairedThrough } from '../../../plugins/lib/paired-devices.ts'
  import { showDialog } from '../../core/components/dialogs.ts'
  import Icon from '../../core/components/Icon.svelte'
  import { formatDateTime, formatTimeAgo } from '../../core/components/time.svelte.ts'
  import { showErrorToast } from '../../core/components/toasts.svelte.ts'
  import { syncSnapshot } from '../../core/service/snapshot-sync.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import RemoteAccess from './RemoteAccess.svelte'

  let devices = $state.raw<Device[]>()
  let currentId = $state<string>()

  $effect(
    () =>
      syncSnapshot({
        event: 'device.changed',
        topic: 'devices',
        load: () => act('device.list', {}),
        onSnapshot: (snapshot) => ({ devices, currentId } = snapshot),
        onEvent: (change) => ({ devices } = change),
        onError: showErrorToast,
      }).stop,
  )

  const showPairDialog = (): Promise<void> =>
    showDialog(import('./PairDialog.svelte'), { knownIds: (devices ?? []).map(({ id }) => id) })
  const showRevokeDialog = (device: Device): Promise<void> =>
    showDialog(import('./RevokeDialog.svelte'), {
      device,
      isCurrent: device.id === currentId,
      pairedDevices: listPairedThrough(devices ?? [], device.id),
    })
</script>

{#if devices}
  <section aria-label="Paired devices">
    <p class="muted small">
      Each paired device has its own token, and can act as you until you revoke it.
      {#if !currentId}This browser uses the private link, so it is not listed.{/if}
    </p>
    {#each devices as device (device.id)}
      {const pairedBy = $derived(devices.find(({ id }) => id === device.pairedBy))}
      <div class="card list-card">
        <div>
          <strong>{device.name}</strong>
          <p class="muted small">
            {device.id === currentId ? 'This device' : `Last seen ${formatTimeAgo(device.lastSeenAt)}`}
          </p>
          <p class="muted small">
            Paired {formatDateTime(device.pairedAt)}{pairedBy ? ` through ${pairedBy.name}` : ''}
          </p>
        </div>
        <button
          class="icon"
          aria-label="Rename {device.name}"
          onclick={() => showDialog(import('./RenameDialog.svelte'), { device })}
        >
          <Icon icon={Pencil} />
        </button>
        <button class="outlined" aria-label="Revoke {device.name}" onclick={() => showRevokeDialog(device)}>
          Revoke
        </button>
      </div>
    {:else}
      <p>No device is paired. Pair your phone by scanning a code.</p>
    {/each}
    <button class="primary" onclick={showPairDialog}>Pair a device</button>
  </section>
  <RemoteAccess />
{/if}

<style>
  section {
    display: grid;
    gap: 8px;
    margin-bottom: 24px;
  }

  .primary {
    justify-self: start;
  }
</style>
