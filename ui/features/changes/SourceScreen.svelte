<script lang="ts">
  import { untrack } from 'svelte'
  import type { ActionOutput } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import type { DialogProps } from '../../core/components/dialogs.ts'
  import type { DiffLine } from '../../core/components/diff-lines.ts'
  import { createSegmenter, type Segmenter } from '../../core/components/diff-segments.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import CodeView from './CodeView.svelte'
  import CommentsButton from './CommentsButton.svelte'
  import { formatLineRange, splitPath } from './format.ts'
  import Heading from './Heading.svelte'
  import Placeholder from './Placeholder.svelte'
  import { Review } from './review.svelte.ts'
  import Screen from './Screen.svelte'
  import Toolbar from './Toolbar.svelte'

  type SourceFile = ActionOutput<'changes.getFile'>

  /** Shows the current content of a file, around `reference.line`. */
  let { chat, reference, close }: { chat: OpenChat; reference: { path: string; line?: number } } & DialogProps =
    $props()
  const chatId = untrack(() => chat.id)
  const review = new Review(chatId)
  let source = $state.raw<
    SourceFile & { lines: DiffLine[]; getSegments: Segmenter; endLine: number; targetLine?: number }
  >()
  const { directory, name } = $derived(splitPath(source?.path ?? reference.path))

  /** Agents often name a file without its directory. Such a name resolves to the one changed file that has it. */
  async function fetchFile(line: number | undefined): Promise<SourceFile> {
    const { path } = reference
    try {
      return await act('changes.getFile', { chatId, path, line })
    } catch (error) {
      const { files, rootDirectory } = await act('changes.list', { chatId })
      const matches = files.filter((file) => file.path.endsWith(`/${path}`) || file.path.endsWith(` ${path}`))
      if (matches.length !== 1) throw error
      return act('changes.getFile', { chatId, path: `${rootDirectory}/${matches[0]!.path}`, line })
    }
  }

  const showLine = createAction(
    async (targetLine?: number) => {
      const file = await fetchFile(targetLine)
      const lines = file.text
        .split('\n')
        .map<DiffLine>((text, index) => ({ kind: 'context', text: ` ${text}`, newNumber: file.startLine + index }))
      const getSegments = await createSegmenter(lines, file.path)
      source = { ...file, lines, getSegments, endLine: file.startLine + lines.length - 1, targetLine }
    },
    { hasInlineError: true },
  )
  void showLine(untrack(() => reference.line))
</script>

<Screen label="Source" {close}>
  {#snippet header()}
    <Heading title={name}>
      {[source && `${formatLineRange(source)} of ${source.lineCount}`, directory].filter(Boolean).join(' · ')}
    </Heading>
  {/snippet}
  {#if showLine.error}
    <Placeholder>
      <p>{showLine.error}</p>
      <button class="outlined" onclick={() => showLine(reference.line)}>Try again</button>
    </Placeholder>
  {:else if source}
    {const { path, lines, getSegments, targetLine, startLine, endLine, lineCount } = $derived(source)}
    {#key source}<CodeView {review} {path} {lines} {getSegments} {targetLine} />{/key}
    {#if review.draft?.path !== path}
      <Toolbar>
        {#if startLine > 1}<button class="outlined" onclick={() => showLine(startLine - 1)}>Earlier</button>{/if}
        {#if endLine < lineCount}<button class="outlined" onclick={() => showLine(endLine + 1)}>Later</button>{/if}
        <CommentsButton {chat} {review} />
      </Toolbar>
    {/if}
  {:else}
    <Placeholder />
  {/if}
</Screen>
