<script lang="ts">
  import { ChevronUp } from 'lucide'
  import type { Snippet } from 'svelte'
  import { MediaQuery } from 'svelte/reactivity'
  import Dialog from './Dialog.svelte'
  import Icon from './Icon.svelte'

  /** A bar above the composer. On a phone it shows `summaryLine`, which opens `children` in a sheet. */
  interface Props {
    label: string
    tone?: 'normal' | 'quiet' | 'warning' | 'error'
    summaryLine: Snippet
    /** A control at the end of the line, for the action that must take one tap. */
    shortcut?: Snippet
    children: Snippet<[isInSheet: boolean]>
  }

  let { label, tone = 'normal', summaryLine, shortcut, children }: Props = $props()
  const isPhone = new MediaQuery('(max-width: 600px), (pointer: coarse) and (max-height: 500px)')
  let isSheetOpen = $state(false)
  let triggerButton = $state<HTMLElement>()

  function closeSheet(): void {
    isSheetOpen = false
    requestAnimationFrame(() => triggerButton?.focus())
  }
</script>

<section class={tone} aria-label={label} data-one-line={isPhone.current ? '' : undefined}>
  {#if isPhone.current}
    <div class="collapsed">
      <button class="line" aria-haspopup="dialog" bind:this={triggerButton} onclick={() => (isSheetOpen = true)}>
        {@render summaryLine()}
        <span class="chevron muted"><Icon icon={ChevronUp} size={15} /></span>
      </button>
      {#if !isSheetOpen}{@render shortcut?.()}{/if}
    </div>
    {#if isSheetOpen}
      <Dialog title={label} close={closeSheet} isSheet>{@render children(true)}</Dialog>
    {/if}
  {:else}
    {@render children(false)}
  {/if}
</section>

<style>
  section {
    display: flex;
    flex-direction: column;
    min-height: var(--target);
    border-radius: 12px;
    background: var(--panel);
    box-shadow: inset 0 0 0 1px var(--line);
    font-size: 14px;
  }

  /* The root element of `children`: a summary and its controls, which wrap. */
  section :global(.bar-body) {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    justify-content: end;
    gap: var(--row-gap, 0) 8px;
    padding: var(--padding-block, 6px) 6px var(--padding-block, 6px) 12px;
  }

  section :global(.bar-body.sheet) {
    gap: 12px;
    padding: 0;
  }

  .quiet {
    background: none;
    box-shadow: none;
  }

  .warning {
    background: var(--warn-soft);
    box-shadow: none;
  }

  .error {
    background: var(--bad-soft);
    box-shadow: none;
  }

  .collapsed {
    position: relative;
    display: flex;
    padding-right: 30px;
  }

  /* The button's hit area covers the whole bar, except for the shortcut. */
  .line::after {
    content: '';
    position: absolute;
    inset: 0;
  }

  .line + :global(*) {
    position: relative;
  }

  .line {
    flex: 1;
    justify-content: start;
    padding: 0 0 0 12px;
    border-radius: 12px;
    font-size: 13px;
    font-weight: 400;
    white-space: nowrap;
  }

  .chevron {
    position: absolute;
    right: 12px;
    display: flex;
  }
</style>
