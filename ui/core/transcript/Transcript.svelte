<script lang="ts">
  import { ArrowDown } from 'lucide'
  import { tick, untrack } from 'svelte'
  import type { Snippet } from 'svelte'
  import type { ChatSummary, Message } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../chat/open-chat.svelte.ts'
  import { outbox } from '../composer/outbox.svelte.ts'
  import { firstPaint } from '../components/first-paint.svelte.ts'
  import { formatDayName, getStartOfDay } from '../components/time.svelte.ts'
  import { takeHitTerms } from '../search/selected-hit.ts'
  import { router } from '../shell/router.svelte.ts'
  import Entry from './Entry.svelte'
  import { setMarkedTermsLookup } from './marked-terms.ts'
  import OutgoingEntry from './OutgoingEntry.svelte'
  import Icon from '../components/Icon.svelte'

  /** The scroll distance from either end at which the next page is fetched. */
  const PREFETCH_DISTANCE_PX = 800
  const FIRST_PAINT_MESSAGE_COUNT = 8

  interface Props {
    chat: OpenChat
    summary: ChatSummary
    /** Rendered beside the hovered or focused message. */
    actions?: Snippet<[Message]>
    /** Replaces the text of a message that has a `kind`, and receives that text as its fallback. */
    renderer?: Snippet<[Message, Snippet]>
    /** Rendered above the chat's first entry. */
    start?: Snippet
    afterEntry?: Snippet<[Message]>
  }

  let { chat, summary, actions, renderer, start, afterEntry }: Props = $props()
  const messageWindow = $derived(chat.window)
  const messages = $derived(
    firstPaint.isDone ? messageWindow.messages : messageWindow.messages.slice(-FIRST_PAINT_MESSAGE_COUNT),
  )
  const outgoingMessages = $derived(
    outbox.listMessages(chat.id).filter(({ isForQueue, refusal }) => !isForQueue || refusal),
  )

  let searchHit = $state.raw<{ seq: number; terms?: string[] }>()
  setMarkedTermsLookup((seq) => (seq === searchHit?.seq ? searchHit?.terms : undefined))

  let scroller = $state<HTMLElement>()
  let anchor: { element: Element; top: number } | undefined
  let lastScrollTop = 0

  function restoreScrollPosition(): void {
    if (!scroller) return
    if (messageWindow.isFollowing) scroller.scrollTop = scroller.scrollHeight
    else if (anchor?.element.isConnected) scroller.scrollTop += anchor.element.getBoundingClientRect().top - anchor.top
    anchor = undefined
    lastScrollTop = scroller.scrollTop
  }

  function saveScrollAnchor(): void {
    if (!scroller || messageWindow.isFollowing) return
    const element = [...scroller.querySelectorAll('article')].find((entry) => entry.getBoundingClientRect().bottom > 0)
    anchor = element && { element, top: element.getBoundingClientRect().top }
  }

  // Safari has no scroll anchoring, so the scroll position is restored manually when `messages` changes.
  $effect.pre(() => {
    void messages
    untrack(saveScrollAnchor)
  })
  $effect(() => {
    void messages
    untrack(restoreScrollPosition)
  })

  function observeSize(content: HTMLElement): () => void {
    const observer = new ResizeObserver(restoreScrollPosition)
    for (const element of [content, content.parentElement!]) observer.observe(element)
    return () => observer.disconnect()
  }

  function onscroll(): void {
    const { scrollTop, scrollHeight, clientHeight } = scroller!
    const distanceToBottom = scrollHeight - scrollTop - clientHeight
    // Only an upward scroll clears `isFollowing`; growing content does not.
    if (distanceToBottom < 24 && !messageWindow.hasNewer) messageWindow.isFollowing = true
    else if (scrollTop < lastScrollTop) messageWindow.isFollowing = false
    lastScrollTop = scrollTop
    if (scrollTop < PREFETCH_DISTANCE_PX && messageWindow.hasOlder && !messageWindow.isFollowing)
      void messageWindow.loadOlder()
    else if (distanceToBottom < PREFETCH_DISTANCE_PX && messageWindow.hasNewer) void messageWindow.loadNewer()
  }

  async function showMessage(seq: number): Promise<void> {
    searchHit = { seq, terms: takeHitTerms(chat.id, seq) }
    await messageWindow.loadAround(seq)
    // Remove `seq` from the URL, so that a reload shows the latest message.
    if (router.chatId === chat.id) router.go(router.path, { replace: true })
    await tick()
    const entry = scroller?.querySelector<HTMLElement>(`[data-seq="${seq}"]`)
    if (!entry) return showLatest()
    // A renderer hides the text of its entry, and so the marks.
    const mark = [...entry.querySelectorAll('mark')].find(({ offsetParent }) => offsetParent)
    // A code block or table may need horizontal scrolling.
    mark?.scrollIntoView({ block: 'nearest', inline: 'center' })
    const offset = (mark ?? entry).getBoundingClientRect().top - scroller!.getBoundingClientRect().top
    scroller!.scrollTop += offset - scroller!.clientHeight / 3
    if (!mark) {
      entry.animate(
        { background: ['#f2b90055', 'transparent'], borderRadius: ['16px', '16px'] },
        { duration: 2500, easing: 'ease-in' },
      )
    }
    onscroll()
  }

  $effect(() => {
    const { seq } = router
    if (seq && firstPaint.isDone) untrack(() => void showMessage(seq))
  })

  export async function showLatest(): Promise<void> {
    await messageWindow.loadLatest()
    await tick()
    restoreScrollPosition()
  }
</script>

{#snippet toolCallCount(count = 0)}
  {#if count > 0}<div class="calls muted">{count} tool {count === 1 ? 'call' : 'calls'}</div>{/if}
{/snippet}

<div class="frame">
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (a region that scrolls must be reachable by keyboard) -->
  <div class="scroller" role="log" aria-label="Transcript" tabindex="0" bind:this={scroller} {onscroll}>
    <div class="column entries" {@attach observeSize}>
      {#if (messages[0]?.seq ?? 1) === 1}{@render start?.()}{/if}
      {#each messages as message, index (message.seq)}
        {const previous = $derived(messages[index - 1])}
        {#if previous ? getStartOfDay(previous.at) !== getStartOfDay(message.at) : message.seq === 1}
          <div class="day muted">{formatDayName(message.at)}</div>
        {/if}
        {@render toolCallCount(message.calls)}
        <Entry {actions} {renderer} {message} {chat} isOpenQuestion={summary.openQuestionSeqs.includes(message.seq)} />
        {@render afterEntry?.(message)}
      {:else}
        {#if outgoingMessages.length === 0 && summary.activity === 'idle'}<p class="empty muted">
            No messages yet. Write below to give the agent its first task.
          </p>{/if}
      {/each}
      {#if !messageWindow.hasNewer}
        {@render toolCallCount(summary.calls)}
        {#each outgoingMessages as message (message.id)}<OutgoingEntry {message} {chat} />{/each}
      {/if}
    </div>
  </div>
  {#if !messageWindow.isFollowing}
    {const lastSeenSeq = untrack(() => summary.lastSeq)}
    <button
      class={['icon latest', summary.lastSeq > lastSeenSeq ? 'primary' : 'outlined']}
      aria-label="Go to the latest message"
      onclick={showLatest}
    >
      <Icon icon={ArrowDown} size={18} />
    </button>
  {/if}
</div>

<style>
  .frame {
    position: relative;
    flex: 1;
    min-height: 0;
  }

  .scroller {
    position: absolute;
    inset: 0;
    overflow: hidden auto;
    overflow-anchor: none;
    overscroll-behavior: contain;
    contain: strict;
  }

  .entries {
    display: flex;
    flex-direction: column;
    justify-content: end;
    gap: 6px;
    min-height: 100%;
    padding: 16px 16px 12px;
  }

  .day {
    padding: 8px;
    font-size: 12px;
    font-weight: 500;
    text-align: center;
  }

  .calls {
    padding-left: 12px;
    font-size: 12px;
  }

  /* A slot item with this attribute lists the calls itself. */
  .entries > :global(:is([data-lists-calls] + .calls, [data-lists-calls] + * + .calls:not(article + *))) {
    display: none;
  }

  .empty {
    margin: auto;
    text-align: center;
  }

  .latest {
    position: absolute;
    bottom: 12px;
    left: 50%;
    border-radius: 50%;
    box-shadow: var(--shadow);
    translate: -50%;
  }
</style>
