<script lang="ts" generics="Slot extends UiSlot">
  import type { Snippet } from 'svelte'
  import type { UiSlot } from '../../../plugins/contracts/index.ts'
  import LoadError from '../components/LoadError.svelte'
  import type { SlotProps } from './feature.ts'
  import { slots } from './registry.svelte.ts'
  import SlotError from './SlotError.svelte'

  interface Props {
    name: Slot
    /** Renders only the items with this `key`. */
    key?: string
    /** Rendered if there is no item, and instead of an item that is loading or has failed. */
    fallback?: Snippet
  }

  let { name, key, fallback, ...context }: Props & SlotProps<Slot> = $props()
  const isPage = $derived(name === 'page' || name === 'fallbackPage')
</script>

{#each slots.listItems(name, key) as item (item)}
  <svelte:boundary onerror={(error) => console.error(error)}>
    {#if item.load}
      {#await item.load()}
        {@render fallback?.()}
      {:then { default: LoadedComponent }}
        <LoadedComponent {...context} />
      {:catch}
        {#if fallback}{@render fallback()}{:else}
          <LoadError {isPage} />
        {/if}
      {/await}
    {:else if item.module}
      <item.component module={item.module} {context} {fallback} />
    {:else}
      <item.component {...context} />
    {/if}
    {#snippet failed(error)}<SlotError slotName={name} title={item.title ?? name} {error} {fallback} />{/snippet}
  </svelte:boundary>
{:else}
  {@render fallback?.()}
{/each}
