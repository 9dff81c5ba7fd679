<script lang="ts">
  import { untrack, type Snippet } from 'svelte'
  import type { ListedModule } from '../../../plugins/contracts/index.ts'
  import type { SlotContext } from '../slots/feature.ts'
  import SlotError from '../slots/SlotError.svelte'
  import { createHost } from './host.svelte.ts'
  import { importedModules, importModule } from './imports.ts'

  /** `fallback` is shown while the module's element is empty, and after a failure. */
  let {
    module,
    context = {},
    fallback,
  }: { module: ListedModule; context?: Partial<SlotContext>; fallback?: Snippet } = $props()
  let failure = $state.raw<{ error: unknown }>()

  function showError(error: unknown): void {
    console.error(error)
    failure = { error }
  }

  function runCleanup(cleanup: () => unknown): void {
    Promise.resolve().then(cleanup).catch(console.error)
  }

  function mountModule(element: HTMLElement): () => void {
    /** Undefined once the module is unmounted. */
    let cleanups: (() => unknown)[] | undefined = []

    function addCleanup(cleanup: () => unknown): void {
      if (cleanups) cleanups.push(cleanup)
      else runCleanup(cleanup)
    }

    async function loadAndMount(): Promise<void> {
      const host = createHost({ slot: module.slot, context, onError: showError, addCleanup })
      const moduleExports = importedModules.get(module.url) ?? (await importModule(module.url))
      const cleanup = cleanups && (await moduleExports.mount(element, host))
      if (typeof cleanup === 'function') addCleanup(cleanup as () => unknown)
    }
    untrack(loadAndMount).catch(showError)
    return () => {
      cleanups?.forEach(runCleanup)
      cleanups = undefined
    }
  }
</script>

{#if failure}
  <SlotError slotName={module.slot} title={module.title} error={failure.error} {fallback} />
{:else}
  <div data-module={module.name} {@attach mountModule}></div>
  {#if fallback}<div class="fallback">{@render fallback()}</div>{/if}
{/if}

<style>
  /* CSS swaps the two, so that no frame shows both or neither. */
  [data-module]:empty,
  [data-module]:not(:empty) + .fallback {
    display: none;
  }
</style>
