<script lang="ts">
  import { createElement, type IconNode } from 'lucide'

  let { icon, size = 16 }: { icon: IconNode; size?: number } = $props()
  const renderIcon = (container: HTMLElement): void =>
    container.replaceChildren(createElement(icon, { width: size, height: size }))
</script>

<span aria-hidden="true" {@attach renderIcon}></span>

<style>
  span {
    display: inline-flex;
    flex: none;
  }
</style>
