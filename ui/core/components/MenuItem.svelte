<script lang="ts" module>
  import type { IconNode } from 'lucide'

  export interface MenuItemProps {
    label: string
    icon: IconNode
    run: () => unknown
    isDangerous?: boolean
  }
</script>

<script lang="ts">
  import { createAction } from './action.svelte.ts'
  import Icon from './Icon.svelte'

  let { label, icon, run, isDangerous }: MenuItemProps = $props()
</script>

<button role="menuitem" class={{ dangerous: isDangerous }} onclick={() => createAction(run)()}>
  <Icon {icon} />{label}
</button>

<style>
  .dangerous {
    color: var(--bad);
  }
</style>
