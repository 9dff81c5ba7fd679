<script lang="ts">
  import { onDestroy, untrack } from 'svelte'
  import type { TimelineRecord } from '../../../plugins/contracts/index.ts'
  import { applyContentChange } from '../../../plugins/lib/bounded-output.ts'
  import DiffView from '../../core/components/DiffView.svelte'
  import Markdown from '../../core/markdown/Markdown.svelte'
  import { act } from '../../core/service/transport.svelte.ts'
  import { syncRevisions } from './revision-sync.ts'

  interface Props {
    chatId: string
    id: string
    kind: TimelineRecord['kind']
    isRunning: boolean
  }

  let { chatId, id, kind, isRunning }: Props = $props()
  let item = $state.raw<TimelineRecord>()
  let error = $state<string>()
  let isFollowing = true

  const sync = untrack(() =>
    syncRevisions({
      event: kind === 'text' ? 'timeline.changed' : 'timeline.contentChanged',
      topic: `${kind === 'text' ? 'chat' : 'timeline'}:${chatId}`,
      load: () => act('timeline.get', { chatId, id }),
      onSnapshot(snapshot) {
        item = snapshot
        error = undefined
      },
      onEvent({ contents }) {
        for (const content of contents) if (item && content.id === id) item = applyContentChange(item, content)
      },
      onError: ({ message }) => (error = message),
    }),
  )
  onDestroy(sync.stop)

  /** Keeps the end of the output in view, unless the owner has scrolled up. */
  function followOutput(element: HTMLElement): void {
    if (item?.output && kind === 'command' && isFollowing) element.scrollTop = element.scrollHeight
  }

  function onscroll({ currentTarget }: { currentTarget: HTMLElement }): void {
    isFollowing = currentTarget.scrollHeight - currentTarget.scrollTop - currentTarget.clientHeight < 24
  }
</script>

<div class="content">
  {#if error}
    <p class="error-message" role="alert">{error} <button onclick={sync.reload}>Try again</button></p>
  {:else if item}
    {#if item.diff}<DiffView diff={item.diff} />{/if}
    {#if item.output && (kind === 'text' || kind === 'plan')}
      <Markdown text={item.output} />
    {:else if item.output}
      <!-- svelte-ignore a11y_no_noninteractive_tabindex (a region that scrolls must be reachable by keyboard) -->
      <pre role="group" aria-label="Output" tabindex="0" {onscroll} {@attach followOutput}>{item.output}</pre>
    {:else if !item.diff}
      <p class="muted small">
        {isRunning
          ? 'No output yet. Some agents, such as Claude Code, report it only when the step ends.'
          : 'No output.'}
      </p>
    {/if}
  {/if}
</div>

<style>
  .content {
    display: grid;
    gap: 6px;
    padding: 0 0 8px 8px;
    font-size: 14px;
  }

  pre {
    max-height: 260px;
    padding: 6px 8px;
    overflow-y: auto;
    border: 1px solid var(--line);
    border-radius: 8px;
    background: var(--panel);
    font: 12px/1.5 var(--mono);
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }
</style>
