<script lang="ts">
  import { onDestroy, onMount, tick, untrack } from 'svelte'
  import { isNoNewlineNote, type DiffLine } from '../../core/components/diff-lines.ts'
  import type { Segmenter } from '../../core/components/diff-segments.ts'
  import { showErrorToast } from '../../core/components/toasts.svelte.ts'
  import { generateId } from '../../core/composer/outbox.svelte.ts'
  import { buildRows, findQuotedLine, getLineNumber, selectLine, type Row } from './code-rows.ts'
  import CodeLine from './CodeLine.svelte'
  import CommentCard from './CommentCard.svelte'
  import CommentEditor from './CommentEditor.svelte'
  import type { Review } from './review.svelte.ts'
  import VirtualList from './VirtualList.svelte'

  interface Props {
    review: Review
    path: string
    lines: DiffLine[]
    getSegments: Segmenter
    isSplit?: boolean
    /** The number of a line of the new version, which is scrolled to and highlighted. */
    targetLine?: number
  }

  /** Shows the lines of a diff or a file with their comments. Only the rows near the viewport are in the DOM. */
  let { review, path, lines, getSegments, isSplit = false, targetLine }: Props = $props()
  /** The height of an unwrapped `CodeLine`. An exact estimate avoids corrections of the list's scroll position. */
  const lineHeightPx = matchMedia('(pointer: coarse)').matches ? 24 : 20
  let list = $state<VirtualList<Row>>()

  const rows = $derived(buildRows(lines, isSplit))
  const digitCount = $derived(
    String(lines.reduce((max, { oldNumber = 0, newNumber = 0 }) => Math.max(max, oldNumber, newNumber), 10)).length,
  )
  const draft = $derived(review.draft?.path === path ? review.draft : undefined)
  /** Keyed by line index. Comments whose lines are not shown are under `undefined`. */
  const commentsByIndex = $derived(
    Map.groupBy(
      review.comments.filter((comment) => comment.path === path),
      (comment) => findQuotedLine(lines, comment),
    ),
  )

  const listComments = (row: Row) =>
    [...new Set(row)].flatMap((index) => (index === undefined ? [] : (commentsByIndex.get(index) ?? [])))

  function isSelected(line: DiffLine): boolean {
    if (!draft) return targetLine !== undefined && line.newNumber === targetLine
    const lineNumber = getLineNumber(line, draft.side) ?? 0
    return lineNumber >= draft.startLine && lineNumber <= draft.endLine
  }

  function handleSelect(line: DiffLine, rowIndex: number): void {
    const isOnlySelectedLine = draft && draft.startLine === draft.endLine && isSelected(line)
    if (isOnlySelectedLine && !draft.text) return void (review.draft = undefined)
    const { id = generateId(), text = '' } = review.draft ?? {}
    review.draft = { id, text, path, ...selectLine(lines, line, draft) }
    // The editor may now cover the line. The list measures its new height one frame later.
    requestAnimationFrame(() => requestAnimationFrame(() => list?.scrollToIndex(rowIndex, 'auto')))
  }

  onMount(() => {
    if (targetLine === undefined) return
    const rowIndex = rows.findIndex((row) => lines[row.at(-1) ?? -1]?.newNumber === targetLine)
    // The list has its height only after its first update.
    void tick().then(() => list?.scrollToIndex(rowIndex < 0 ? rows.length - 1 : rowIndex, 'center'))
  })

  const initialReview = untrack(() => review)
  // Deferred, because a teardown reads state as it was before the change.
  onDestroy(() => queueMicrotask(() => void initialReview.saveDraft().catch(showErrorToast)))
</script>

{#snippet comments(shownComments: Review['comments'], isDetached: boolean)}
  {#each shownComments as comment (comment.id)}
    <div class="comment"><CommentCard {review} {comment} {isDetached} /></div>
  {/each}
{/snippet}

<div class="code" style:--digit-count={digitCount} data-repeatable>
  <VirtualList label="Lines" items={rows} estimatedHeightPx={lineHeightPx}>
    {#snippet children(row, rowIndex)}
      {#if rowIndex === 0}{@render comments(commentsByIndex.get(undefined) ?? [], true)}{/if}
      <div class="row">
        {#each row as index, column (column)}
          {const line = $derived(lines[index ?? -1])}
          {#if index === undefined || !line}
            <div class="filler"></div>
          {:else if line.kind === 'hunk'}
            <div class="hunk one-line muted">{line.text}</div>
          {:else}
            <CodeLine
              {line}
              lineNumber={isSplit && column === 0 ? line.oldNumber : (line.newNumber ?? line.oldNumber)}
              segments={getSegments(index)}
              isSelected={isSelected(line)}
              hasNoNewline={isNoNewlineNote(lines[index + 1])}
              onselect={() => handleSelect(line, rowIndex)}
            />
          {/if}
        {/each}
      </div>
      {@render comments(listComments(row), false)}
    {/snippet}
  </VirtualList>
</div>
{#if draft}
  <div class="editor"><CommentEditor {review} {draft} hint="Add a line for a range" /></div>
{/if}

<style>
  .code {
    flex: 1;
    min-height: 0;
  }

  .row {
    display: grid;
    grid-auto-columns: 1fr;
    grid-auto-flow: column;
  }

  .row > :global(:nth-child(2)) {
    border-left: 1px solid var(--line);
  }

  .filler,
  .hunk {
    background: var(--panel);
  }

  .hunk {
    padding: 4px 12px;
    font: 12px/20px var(--mono);
  }

  .comment {
    padding: 6px 8px;
  }

  .editor {
    padding: 8px 12px;
    border-top: 1px solid var(--line);
    background: var(--panel);
  }
</style>
