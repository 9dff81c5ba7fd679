<script lang="ts" module>
  export { ChatTimeline } from './chat-timeline.svelte.ts'
</script>

<script lang="ts">
  import Spinner from '../../core/components/Spinner.svelte'
  import { formatTime, getCurrentTime } from '../../core/components/time.svelte.ts'
  import Bubble from '../../core/transcript/Bubble.svelte'
  import type { ChatTimeline as Timeline } from './chat-timeline.svelte.ts'
  import StepGroup from './StepGroup.svelte'

  /** The steps after the entry `seq` and, after the last entry, the agent's latest text. */
  let { timeline, seq }: { timeline: Timeline; seq: number } = $props()
  const { chat } = $derived(timeline)
  const group = $derived(timeline.groups.get(seq))
  const hiddenId = $derived(timeline.hiddenText?.seq === seq ? timeline.hiddenText.id : undefined)
  const textCount = $derived((group?.textCount ?? 0) - (hiddenId === undefined ? 0 : 1))
  const runningStep = $derived(timeline.runningStep?.seq === seq ? timeline.runningStep : undefined)
  const isLastEntry = $derived(seq === chat.window.lastSeq && !chat.window.hasNewer)
</script>

{#if group && (group.stepCount > 0 || textCount > 0)}
  <StepGroup chatId={chat.id} group={{ ...group, textCount }} {runningStep} {hiddenId} />
{/if}
{#if isLastEntry && timeline.bubbleText}
  <!-- A screen reader announces the reply once, as a transcript entry. -->
  <div aria-live="off">
    <Bubble role="agent" text={timeline.bubbleText}>
      {#snippet meta()}
        <span class="meta">
          <time>{formatTime(getCurrentTime())}</time>
          {#if timeline.hiddenText?.status === 'running'}<Spinner size={10} />{/if}
        </span>
      {/snippet}
    </Bubble>
  </div>
{/if}

<style>
  .meta {
    display: grid;
    place-items: center end;
  }

  .meta > :global(*) {
    grid-area: 1 / 1;
  }

  /* Reserves the size of an entry's time, so that the bubble keeps its size when it becomes the reply. */
  time {
    min-width: 4.8em;
    height: 18px;
    visibility: hidden;
  }
</style>
