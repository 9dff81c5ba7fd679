<script lang="ts">
  import type { ActionOutput } from '../../../plugins/contracts/index.ts'
  import '../../core/attachments/transparency.css'
  import Placeholder from './Placeholder.svelte'

  let { oldUrl, newUrl }: ActionOutput<'changes.getImage'> = $props()
  const versions = $derived(Object.entries({ Before: oldUrl, After: newUrl }).filter(([, url]) => url))
</script>

{#if versions.length === 0}
  <Placeholder>This image is too large to show. Open it on your computer.</Placeholder>
{:else}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (a region that scrolls must be reachable by keyboard) -->
  <div role="group" aria-label="Versions" tabindex="0">
    {#each versions as [label, url] (label)}
      <figure>
        <figcaption class="muted small">{label}</figcaption>
        <img class="transparency-grid" src={url} alt={label} />
      </figure>
    {/each}
  </div>
{/if}

<style>
  div {
    display: grid;
    flex: 1;
    grid-template-columns: repeat(auto-fit, minmax(280px, 1fr));
    align-content: start;
    gap: 16px;
    padding: 16px;
    overflow-y: auto;
  }

  img {
    max-width: 100%;
    border: 1px solid var(--line);
  }
</style>
