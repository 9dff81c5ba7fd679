<script lang="ts">
  import type { DiffLine } from '../../core/components/diff-lines.ts'
  import type { Segment } from '../../core/components/diff-segments.ts'
  import DiffText from '../../core/components/DiffText.svelte'

  /** Laying out a longer line, such as minified code, would block scrolling. */
  const MAX_INITIAL_CHARACTERS = 5000
  const MAX_WRAP_INDENT = 12
  const SIGNS: Record<string, string> = { added: '+', removed: '−' }

  interface Props {
    line: DiffLine
    lineNumber: number | undefined
    segments: Segment[]
    isSelected: boolean
    hasNoNewline: boolean
    onselect: () => void
  }

  let { line, lineNumber, segments, isSelected, hasNoNewline, onselect }: Props = $props()
  let isExpanded = $state(false)
  /** The indentation of the line's wrapped parts, in columns. A tab is 2 columns. */
  const wrapIndent = $derived(
    Math.min(/^[ \t]*/.exec(line.text.slice(1, 99))![0].replaceAll('\t', '  ').length + 2, MAX_WRAP_INDENT),
  )

  function expandLine(event: MouseEvent): void {
    event.stopPropagation()
    isExpanded = true
  }
</script>

<!-- A drag that selects text is no tap. The keyboard uses the button, whose click bubbles here. -->
<div
  class={['line', line.kind, { selected: isSelected }]}
  role="presentation"
  onclick={({ detail }) => (detail === 0 || getSelection()!.isCollapsed) && onselect()}
>
  <button
    class="number"
    aria-label="Comment on {line.kind === 'removed' ? 'removed ' : ''}line {lineNumber}"
    aria-pressed={isSelected}
  >
    {lineNumber}
  </button>
  <span class="sign">{SIGNS[line.kind]}</span>
  <code style:--wrap-indent="{wrapIndent}ch">
    {#if line.text.length > MAX_INITIAL_CHARACTERS && !isExpanded}
      {line.text.slice(1, MAX_INITIAL_CHARACTERS)}<button class="outlined" onclick={expandLine}>
        Show the whole line
      </button>
    {:else}<DiffText kind={line.kind} {segments} />{/if}{#if hasNoNewline}<span class="note muted">
        no newline at end of file
      </span>{/if}
  </code>
</div>

<style>
  .line {
    display: flex;
    font: 12.5px/20px var(--mono);
    cursor: pointer;
    tab-size: 2;
    -webkit-tap-highlight-color: transparent;
  }

  .added {
    background: color-mix(in srgb, var(--good) 11%, transparent);
  }

  .removed {
    background: color-mix(in srgb, var(--bad) 9%, transparent);
  }

  .selected {
    background: var(--accent-soft);
    box-shadow: inset 3px 0 var(--accent);
  }

  .number {
    align-items: start;
    justify-content: end;
    width: calc(var(--digit-count) * 1ch + 12px);
    min-width: 0;
    min-height: 0;
    padding: 0 4px 0 0;
    border-radius: 0;
    color: var(--muted);
    font: inherit;
    user-select: none;
  }

  .sign {
    flex: none;
    width: 1.6ch;
    color: var(--muted);
    user-select: none;
  }

  code {
    flex: 1;
    padding: 0 8px 0 var(--wrap-indent);
    text-indent: calc(-1 * var(--wrap-indent));
    font: inherit;
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }

  .note {
    display: block;
    text-indent: 0;
    font: italic 11px/18px system-ui;
    user-select: none;
  }

  @media (hover: hover) {
    .line:hover {
      background-image: linear-gradient(var(--hover), var(--hover));
    }
  }

  @media (pointer: coarse) {
    .line {
      padding-block: 3px;
      line-height: 18px;
    }
  }
</style>
