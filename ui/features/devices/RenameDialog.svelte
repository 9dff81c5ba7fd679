<script lang="ts">
  import { untrack } from 'svelte'
  import type { Device } from '../../../plugins/contracts/index.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import Dialog from '../../core/components/Dialog.svelte'
  import type { DialogProps } from '../../core/components/dialogs.ts'
  import { preventSubmitWhileComposing } from '../../core/components/keys.ts'
  import { act } from '../../core/service/transport.svelte.ts'

  let { device, close }: DialogProps & { device: Device } = $props()

  const formId = $props.id()
  let name = $state(untrack(() => device.name))

  const renameDevice = createAction(
    async () => {
      await act('device.rename', { id: device.id, name })
      close()
    },
    { hasInlineError: true },
  )

  function handleSubmit(event: SubmitEvent): void {
    event.preventDefault()
    void renameDevice()
  }
</script>

<Dialog title="Rename device" {close} errorMessage={renameDevice.error} isSticky>
  <form id={formId} onsubmit={handleSubmit}>
    <label class="field">Name <input maxlength="80" bind:value={name} onkeydown={preventSubmitWhileComposing} /></label>
  </form>
  {#snippet buttons()}
    <button class="primary" form={formId} disabled={!name.trim()}>Save</button>
  {/snippet}
</Dialog>
