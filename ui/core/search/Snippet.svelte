<script lang="ts">
  import type { SearchHit } from '../../../plugins/contracts/index.ts'

  let { hit }: { hit: SearchHit } = $props()
  /** Alternating plain and highlighted segments; the odd indexes are highlighted. */
  const segments = $derived(
    [0, ...hit.marks.flat()].map((start, index, offsets) => hit.snippet.slice(start, offsets[index + 1])),
  )
</script>

<span>
  {#each segments as segment, index (index)}{#if index % 2}<mark>{segment}</mark>{:else}{segment}{/if}{/each}
</span>

<style>
  span {
    overflow-wrap: anywhere;
  }

  mark {
    border-radius: 3px;
    background: color-mix(in srgb, #f2b900 35%, transparent);
    color: inherit;
  }
</style>
