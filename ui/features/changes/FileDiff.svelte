<script lang="ts">
  import { untrack } from 'svelte'
  import { MediaQuery } from 'svelte/reactivity'
  import type { ActionOutput, ListedFile } from '../../../plugins/contracts/index.ts'
  import { parseDiffLines, type DiffLine } from '../../core/components/diff-lines.ts'
  import { createSegmenter, type Segmenter } from '../../core/components/diff-segments.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import type { ChangeSet } from './change-set.svelte.ts'
  import CodeView from './CodeView.svelte'
  import { describeEmptyDiff, describeModeChange, listFileNotes } from './describe-file.ts'
  import ImageDiff from './ImageDiff.svelte'
  import Placeholder from './Placeholder.svelte'
  import type { Review } from './review.svelte.ts'

  /** Shows the changes of one file. It reloads with `changes.list`, and keeps its scroll position. */
  let { changes, review, file }: { changes: ChangeSet; review: Review; file: ListedFile } = $props()
  const canSplit = new MediaQuery('min-width: 1100px')
  let image = $state.raw<ActionOutput<'changes.getImage'>>()
  let diff = $state.raw<{ lines: DiffLine[]; getSegments: Segmenter; isTruncated: boolean; modeChange?: string }>()
  let error = $state<string>()
  const notes = $derived([...listFileNotes(file), diff?.modeChange].filter(Boolean).join(' · '))

  async function loadContent({ path, kind }: ListedFile): Promise<void> {
    const { chatId, list } = changes
    const input = { chatId, path, scope: list?.scope }
    const isCurrent = (): boolean => changes.list === list
    if (kind === 'image') {
      const versions = await act('changes.getImage', input)
      if (!isCurrent()) return
      image = versions
      diff = undefined
      return
    }
    const { diff: text, isTruncated, revision } = await act('changes.getDiff', input)
    const lines = parseDiffLines(text)
    const getSegments = await createSegmenter(lines, path)
    if (!isCurrent()) return
    if (revision !== list?.revision) changes.reportRevision(revision)
    image = undefined
    diff = { lines, getSegments, isTruncated, modeChange: describeModeChange(text) }
  }

  function reloadContent(shownFile: ListedFile): void {
    error = undefined
    const { openedFiles } = changes
    loadContent(shownFile).then(
      () => openedFiles.addFile(shownFile),
      (thrown: Error) => (error = thrown.message),
    )
  }

  $effect(() => {
    const shownFile = file
    untrack(() => reloadContent(shownFile))
  })
</script>

{#if notes}<p class="notes muted small">{notes}</p>{/if}
{#if diff?.isTruncated}
  <p class="notes warning small">Only the first 4 MB of this diff are shown. Review the rest on your computer.</p>
{/if}
{#if error}
  <Placeholder>
    <p class="error-message">{error}</p>
    <button class="outlined" onclick={() => reloadContent(file)}>Try again</button>
  </Placeholder>
{:else if image}
  <ImageDiff {...image} />
{:else if diff?.lines.some(({ kind }) => kind === 'hunk')}
  {const isSplit = $derived(canSplit.current && file.status !== 'added' && file.status !== 'deleted')}
  <CodeView {review} path={file.path} lines={diff.lines} getSegments={diff.getSegments} {isSplit} />
{:else if diff}
  <Placeholder>{describeEmptyDiff(file)}</Placeholder>
{:else}
  <Placeholder />
{/if}

<style>
  .notes {
    padding: 6px 12px;
    border-bottom: 1px solid var(--line);
    overflow-wrap: anywhere;
  }

  .notes::first-letter {
    text-transform: uppercase;
  }

  .warning {
    color: var(--warn);
  }
</style>
