<script lang="ts">
  import type { Component } from 'svelte'
  import LoadError from '../components/LoadError.svelte'
  import { slots } from '../slots/registry.svelte.ts'
  import SlotOutlet from '../slots/SlotOutlet.svelte'

  /** Renders every screen other than a chat. Each is loaded lazily. */
  let { path }: { path: string } = $props()
  const basePath = $derived(`/${path.split('/')[1]}`)
  const pagePath = $derived(basePath === '/plugins' ? path : basePath)
</script>

{#snippet lazyScreen(screen: Promise<{ default: Component }>)}
  {#await screen then { default: Screen }}<Screen />{:catch}<LoadError isPage />{/await}
{/snippet}

{#if basePath === '/settings'}
  {@render lazyScreen(import('../settings/SettingsScreen.svelte'))}
{:else if slots.listItems('page', pagePath).length > 0}
  <SlotOutlet name="page" key={pagePath} />
{:else if basePath !== '/plugins'}
  {#key basePath}<SlotOutlet name="fallbackPage" />{/key}
{:else if slots.moduleItems}
  {@render lazyScreen(import('../modules/ModulePage.svelte'))}
{/if}
