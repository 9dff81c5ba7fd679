<script lang="ts">
  import { parseDiffLines, type DiffLine } from './diff-lines.ts'
  import type { Segmenter } from './diff-segments.ts'
  import DiffText from './DiffText.svelte'

  /** Bounds the number of elements that highlighting adds. */
  const MAX_HIGHLIGHTED_CHARACTERS = 20_000

  /** Shows every line of a unified diff as text. Import it only from lazily loaded components. */
  let { diff }: { diff: string } = $props()
  const source = $derived(diff)
  const lines = $derived(parseDiffLines(source))

  async function loadSegmenter(diffLines: DiffLine[]): Promise<Segmenter | undefined> {
    if (source.length > MAX_HIGHLIGHTED_CHARACTERS) return undefined
    return (await import('./diff-segments.ts')).createSegmenter(diffLines)
  }
  let highlighted = $state.raw<{ lines: DiffLine[]; getSegments?: Segmenter }>()
  $effect(() => {
    const diffLines = lines
    // If the highlighter fails to load, the diff stays as plain text.
    loadSegmenter(diffLines).then(
      (getSegments) => diffLines === lines && (highlighted = { lines: diffLines, getSegments }),
      () => {},
    )
  })
  const getSegments = $derived(highlighted?.lines === lines ? highlighted.getSegments : undefined)
</script>

<div class="diff" role="group" aria-label="Diff">
  {#each lines as { kind, text }, index (index)}
    <div class={kind}>
      {#if getSegments && kind !== 'header' && kind !== 'hunk'}
        {text.charAt(0)}<DiffText {kind} segments={getSegments(index)} />
      {:else}{text}{/if}
    </div>
  {/each}
</div>

<style>
  .diff {
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: 8px;
    background: var(--page);
    font: 12px/1.5 var(--mono);
    tab-size: 2;
  }

  /* The hanging indent keeps a wrapped line out of the column of signs. */
  .diff > div {
    min-height: 1lh;
    padding: 0 8px 0 calc(8px + 1ch);
    overflow-wrap: anywhere;
    text-indent: -1ch;
    white-space: pre-wrap;
  }

  .header,
  .hunk {
    background: var(--panel);
    color: var(--muted);
  }

  .header {
    font-weight: 600;
  }

  .added {
    background: color-mix(in srgb, var(--good) 15%, transparent);
  }

  .removed {
    background: var(--bad-soft);
  }
</style>
