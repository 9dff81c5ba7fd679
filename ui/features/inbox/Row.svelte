<script lang="ts">
  import { Ban, CircleCheck, CirclePause, CirclePlay, Clock, MessageCircleQuestionMark, TriangleAlert } from 'lucide'
  import type { Snippet } from 'svelte'
  import type { HTMLAttributes } from 'svelte/elements'
  import type { InboxCompletion, ListedInboxItem } from '../../../plugins/contracts/index.ts'
  import Icon from '../../core/components/Icon.svelte'
  import { getChatPath } from '../../core/shell/router.svelte.ts'

  interface Props extends HTMLAttributes<HTMLLIElement> {
    item: ListedInboxItem | InboxCompletion
    time?: string
    children: Snippet
  }

  const ICONS = {
    asking: MessageCircleQuestionMark,
    refused: Ban,
    stuck: CirclePause,
    failed: TriangleAlert,
    running: CirclePlay,
    waiting: Clock,
    finished: CircleCheck,
  }

  let { item, time, children, ...attributes }: Props = $props()
</script>

<li data-inbox-row={item.state} {...attributes}>
  <a href={getChatPath(item.chat.id)}>
    <strong class="one-line">{item.chat.title}</strong>
    <time class="muted">{time}</time>
    <span class="state {item.state}"><Icon icon={ICONS[item.state]} size={14} />{item.label}</span>
  </a>
  {@render children()}
</li>

<style>
  li {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 6px;
    padding: 8px 0 12px;
    border-bottom: 1px solid var(--line);
    font-size: 14px;
    overflow-wrap: anywhere;
  }

  a {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    align-items: center;
    gap: 0 8px;
    min-height: 44px;
    color: inherit;
    text-decoration: none;
  }

  a:hover strong {
    text-decoration: underline;
  }

  strong {
    font-weight: 600;
  }

  time {
    font-size: 12px;
  }

  .state {
    display: flex;
    grid-column: 1 / -1;
    align-items: center;
    gap: 5px;
    color: var(--muted);
    font-size: 13px;
    font-weight: 500;
  }

  .asking,
  .running {
    color: var(--accent);
  }

  .stuck {
    color: var(--warn);
  }

  .refused,
  .failed {
    color: var(--bad);
  }

  .finished {
    color: var(--good);
  }
</style>
