<script lang="ts">
  import { act } from '../../core/service/transport.svelte.ts'
  import type { Schema } from '../../core/settings/values.ts'

  /** An inline input for the config `key` that a driver requires. */
  let { key, value = $bindable() }: { key: string; value: string } = $props()
  let schema = $state.raw<Schema>()
  $effect(() => {
    act('settings.get', {}).then(
      ({ settings }) => (schema = settings.find((setting) => setting.key === key)?.schema),
      () => (schema = undefined),
    )
  })
</script>

<label class="field">
  {schema?.title ?? key}
  <input bind:value autocapitalize="off" />
  <span class="muted">{schema?.description}</span>
</label>
