<script lang="ts">
  import Dialog from '../components/Dialog.svelte'
  import type { DialogProps } from '../components/dialogs.ts'
  import { MODIFIER_KEY } from '../components/keys.ts'
  import { SHORTCUTS } from './shortcuts.ts'

  let { close }: DialogProps = $props()
  const rows = [
    ['Return', 'Send in the selected mode'],
    ['Mod+Return', 'Send in the other mode'],
    ['Shift+Return', 'New line'],
    ...Object.entries(SHORTCUTS).map(([keys, { description }]) => [keys, description] as const),
  ]
</script>

<Dialog title="Keyboard shortcuts" {close}>
  <dl>
    {#each rows as [keys, description] (keys)}
      <dt>{description}</dt>
      <dd class="muted">{keys.replace('Mod', MODIFIER_KEY).replace('Arrow', '')}</dd>
    {/each}
  </dl>
</Dialog>

<style>
  dl {
    display: grid;
    grid-template-columns: 1fr auto;
    gap: 8px 16px;
  }
</style>
