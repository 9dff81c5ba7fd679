<script lang="ts">
  import { Ellipsis } from 'lucide'
  import type { Snippet } from 'svelte'
  import Icon from './Icon.svelte'
  import MenuItem, { type MenuItemProps } from './MenuItem.svelte'

  /** `children` are rendered before `items`. A click on any element with the role `menuitem` closes the menu. */
  let { label, items, children }: { label: string; items: () => MenuItemProps[]; children?: Snippet } = $props()
  let triggerButton = $state<HTMLElement>()
  let isOpen = $state(false)

  function closeMenu(): void {
    isOpen = false
    triggerButton?.focus()
  }

  function closeOnOutsidePress({ target }: PointerEvent): void {
    if (!triggerButton?.parentElement?.contains(target as Node)) isOpen = false
  }

  const isItemClick = ({ target }: MouseEvent): boolean => !!(target as Element).closest('[role="menuitem"]')

  /** Runs before the item's handler, so that a dialog that the item opens returns the focus to `triggerButton`. */
  function onclickcapture(event: MouseEvent): void {
    if (isItemClick(event)) triggerButton?.focus()
  }

  function onclick(event: MouseEvent): void {
    if (isItemClick(event)) isOpen = false
  }

  function onkeydown(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
    if (event.key === 'Escape' || event.key === 'Tab') closeMenu()
    if (!step) return
    event.preventDefault()
    const buttons = [...event.currentTarget.querySelectorAll('button')]
    buttons.at((buttons.indexOf(event.target as HTMLButtonElement) + step) % buttons.length)?.focus()
  }
</script>

<svelte:document onpointerdown={closeOnOutsidePress} />

<div class="anchor">
  <button
    class="icon"
    aria-label={label}
    aria-haspopup="menu"
    aria-expanded={isOpen}
    bind:this={triggerButton}
    onclick={() => (isOpen = !isOpen)}
  >
    <Icon icon={Ellipsis} size={18} />
  </button>
  {#if isOpen}
    <div
      role="menu"
      aria-label={label}
      tabindex="-1"
      {onkeydown}
      {onclickcapture}
      {onclick}
      {@attach (menu) => menu.querySelector('button')?.focus()}
    >
      {@render children?.()}
      {#each items() as item (item.label)}
        <MenuItem {...item} />
      {/each}
    </div>
  {/if}
</div>

<style>
  .anchor {
    position: relative;
    display: flex;
    flex: none;
  }

  [role='menu'] {
    position: absolute;
    top: calc(100% + 4px);
    right: 0;
    z-index: 5;
    display: grid;
    width: max-content;
    max-height: calc(100dvh - 80px);
    padding: 6px;
    overflow-y: auto;
    border: 1px solid var(--line);
    border-radius: 12px;
    background: var(--raised);
    box-shadow: var(--shadow);
  }

  [role='menu'] :global([role='menuitem']) {
    justify-content: start;
    gap: 10px;
    width: 100%;
    font-weight: 400;
  }

  /* Aligns the label of an item that has no icon. */
  [role='menu'] :global([role='menuitem']:not(:has(svg))) {
    padding-left: 36px;
  }
</style>
