<script lang="ts">
  import type { Device } from '../../../plugins/contracts/index.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import Dialog from '../../core/components/Dialog.svelte'
  import type { DialogProps } from '../../core/components/dialogs.ts'
  import { act } from '../../core/service/transport.svelte.ts'

  interface Props extends DialogProps {
    device: Device
    isCurrent: boolean
    /** The devices that were paired through `device`. Whoever holds it may hold these too. */
    pairedDevices: Device[]
  }

  let { device, isCurrent, pairedDevices, close }: Props = $props()

  const revokeDevice = createAction(
    async (includePaired: boolean) => {
      await act('device.revoke', { id: device.id, includePaired })
      close()
    },
    { hasInlineError: true },
  )
</script>

<Dialog title="Revoke “{device.name}”?" {close} errorMessage={revokeDevice.error}>
  <p>{isCurrent ? 'This device' : 'It'} is signed out at once, and needs a new pairing code to sign in again.</p>
  {#if pairedDevices.length > 0}
    <p>These were paired through it. Revoke them too, unless you recognize each one:</p>
    <ul>
      {#each pairedDevices as { id, name } (id)}<li>{name}</li>{/each}
    </ul>
  {/if}
  {#snippet buttons()}
    {#if pairedDevices.length > 0}
      <button class="outlined" onclick={() => revokeDevice(false)}>Only this one</button>
      <button class="primary" onclick={() => revokeDevice(true)}>Revoke all {pairedDevices.length + 1}</button>
    {:else}
      <button onclick={close}>Cancel</button>
      <button class="primary" onclick={() => revokeDevice(false)}>Revoke</button>
    {/if}
  {/snippet}
</Dialog>

<style>
  ul {
    margin: 0;
    overflow-wrap: anywhere;
  }
</style>
