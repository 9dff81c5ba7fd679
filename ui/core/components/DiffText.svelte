<script lang="ts">
  import type { DiffLine } from './diff-lines.ts'
  import type { Segment } from './diff-segments.ts'

  /** The highlighted code of one diff line. A changed carriage return is shown as `␍`, because it has no glyph. */
  let { kind, segments }: { kind: DiffLine['kind']; segments: Segment[] } = $props()
</script>

{#each segments as { text, className, isChanged }, index (index)}
  {#if isChanged}
    <mark class={{ 'is-addition': kind === 'added' }}>{text.replaceAll('\r', '␍')}</mark>
  {:else if className}
    <span class={className}>{text}</span>
  {:else}{text}{/if}
{/each}

<style>
  /* Syntax colours have too little contrast on these backgrounds. */
  mark {
    background: color-mix(in srgb, var(--bad) 24%, transparent);
    color: var(--text);
  }

  .is-addition {
    background: color-mix(in srgb, var(--good) 28%, transparent);
  }
</style>
