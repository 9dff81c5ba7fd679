<script lang="ts">
  import { onMount } from 'svelte'
  import type { ActionOutput } from '../../../plugins/contracts/index.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import CopyableText from '../../core/components/CopyableText.svelte'
  import Dialog from '../../core/components/Dialog.svelte'
  import type { DialogProps } from '../../core/components/dialogs.ts'
  import { formatCountdown } from '../../core/components/time.svelte.ts'
  import { showToast } from '../../core/components/toasts.svelte.ts'
  import { onEvent } from '../../core/service/event-bus.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import QrCode from './QrCode.svelte'

  /** `knownIds` are the devices that were paired before the dialog opened. */
  let { knownIds, close }: DialogProps & { knownIds: string[] } = $props()

  const isLoopback = (url: string): boolean => ['127.0.0.1', 'localhost', '[::1]'].includes(new URL(url).hostname)

  let pairing = $state.raw<ActionOutput<'device.createPairingCode'>>()
  let isExpired = $state(false)

  const createCode = createAction(
    async () => {
      const created = await act('device.createPairingCode', {})
      // Without `publicUrl` the service has only its loopback address, but this page may have come through a proxy.
      pairing = isLoopback(created.url)
        ? { ...created, url: location.origin + '/' + new URL(created.url).hash }
        : created
      isExpired = false
    },
    { hasInlineError: true },
  )

  $effect(() => {
    if (!pairing) return
    const timer = setTimeout(() => (isExpired = true), pairing.expiresAt - Date.now())
    return () => clearTimeout(timer)
  })

  onMount(() => {
    void createCode()
    return onEvent(
      'device.changed',
      ({ devices }) => {
        const newDevice = devices.find(({ id }) => !knownIds.includes(id))
        if (!newDevice) return
        close()
        showToast(`Paired “${newDevice.name}”.`)
      },
      { topic: 'devices' },
    )
  })
</script>

<Dialog title="Pair a device" {close} errorMessage={createCode.error}>
  {#if pairing && !isExpired}
    <QrCode text={pairing.url} />
    <p class="code">{pairing.code}</p>
    <p class="muted small">
      Scan it with the phone’s camera, or enter the code in the installed app. It works once, and expires in
      {formatCountdown(pairing.expiresAt)}.
    </p>
    <CopyableText text={pairing.url} />
    {#if isLoopback(pairing.url)}
      <p class="small">
        A phone reaches this address only through SSH forwarding. For another route, first set up Remote access on this
        page.
      </p>
    {/if}
  {:else if isExpired || createCode.error}
    {#if isExpired}<p role="status">The code has expired.</p>{/if}
    <button class="primary" onclick={() => createCode()}>Create a new code</button>
  {/if}
</Dialog>

<style>
  .code {
    font: 600 18px var(--mono);
    text-align: center;
  }
</style>
