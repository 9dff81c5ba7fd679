<script lang="ts">
  import type { SettingItem } from '../../../plugins/contracts/index.ts'
  import { createAction } from '../components/action.svelte.ts'
  import { act } from '../service/transport.svelte.ts'
  import { settingsStore } from './store.svelte.ts'

  let { key, items }: { key: string; items: SettingItem[] } = $props()

  const removeItem = createAction((input: { key: string; id: string }) =>
    settingsStore.update(() => act('settings.removeItem', input)),
  )
  const formatName = ({ scheme }: SettingItem, index: number): string =>
    scheme ? `URL ${index + 1} (${scheme})` : `Entry ${index + 1}`
</script>

<ul>
  {#each items as item, index (`${index} ${item.id}`)}
    <li class="small">
      <span>{formatName(item, index)}</span>
      {#if item.isFileOnly}
        <span class="muted">In the config file only</span>
      {:else}
        <button
          class="muted"
          aria-label="Remove {formatName(item, index)}"
          onclick={() => removeItem({ key, id: item.id })}
        >
          Remove
        </button>
      {/if}
    </li>
  {/each}
</ul>

<style>
  ul {
    width: 100%;
    padding: 0;
  }

  li {
    display: flex;
    align-items: center;
    justify-content: space-between;
    min-height: var(--target);
  }
</style>
