<script lang="ts">
  import { createAction } from '../../core/components/action.svelte.ts'
  import Dialog from '../../core/components/Dialog.svelte'
  import type { DialogProps } from '../../core/components/dialogs.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import SettingInput from './SettingInput.svelte'

  let { key, close }: { key: string } & DialogProps = $props()
  let value = $state('')

  async function saveSetting(): Promise<void> {
    await act('settings.set', { key, value: value.trim() })
    close()
  }
  const save = createAction(saveSetting, { hasInlineError: true })
</script>

<Dialog title="One setting is missing" {close} errorMessage={save.error} isSticky>
  <SettingInput {key} bind:value />
  {#snippet buttons()}
    <button onclick={close}>Cancel</button>
    <button class="primary" disabled={!value.trim()} onclick={save}>Save and continue</button>
  {/snippet}
</Dialog>
